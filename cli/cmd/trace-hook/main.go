// Command trace-hook is what agents' hooks and git's hooks start. It is apart
// from trace so that it links little and starts fast.
package main

import (
	"context"
	"os"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/hook"
)

func main() {
	os.Exit(hook.Main(context.Background(), console.System(), os.Args[1:]))
}
