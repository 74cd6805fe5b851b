// Command trace-hook is what agents' hooks and git's hooks start. It is apart
// from trace so that it links little and starts fast.
//
// It lives for milliseconds, so the runtime need not watch for a changing CPU
// limit or label its memory for debuggers.
//
//go:debug updatemaxprocs=0
//go:debug decoratemappings=0
package main

import (
	"context"
	"os"
	"time"

	"github.com/trace/trace/cli/internal/brief"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/hook"
)

// usualLife is more than most hooks take.
const usualLife = 50 * time.Millisecond

func main() {
	time.AfterFunc(usualLife, brief.Outlive)
	os.Exit(hook.Main(context.Background(), console.System(), os.Args[1:]))
}
