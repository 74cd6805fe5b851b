// Command trace is the one that people type.
package main

import (
	"context"
	"os"

	"github.com/trace/trace/cli/internal/app"
	"github.com/trace/trace/cli/internal/console"
)

func main() {
	console.TuneCollector()
	os.Exit(app.Main(context.Background(), console.System(), os.Args[1:]))
}
