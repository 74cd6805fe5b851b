// Command git-trace is trace under a second name, since macOS has a trace of its own.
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
