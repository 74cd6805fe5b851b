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

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/hook"
)

func main() {
	growStack(len(os.Args))
	os.Exit(hook.Main(context.Background(), console.System(), os.Args[1:]))
}

// growStack makes the stack grow once while it is shallow. Left to itself it
// is copied several times deep in a call, which costs about 3% of a hook.
//
//go:noinline
func growStack(index int) byte {
	if index >= 0 {
		return 0
	}
	var frame [20 << 10]byte
	return frame[-index]
}
