// Package brief tunes the runtime for a process that usually lives for milliseconds.
// It imports next to nothing, so that Go starts it before the other packages.
package brief

import (
	"runtime"

	"github.com/trace/trace/cli/internal/brief/stack"
)

// cores is how many the process would have had.
var cores int

func init() {
	stack.Grow()
	// With more, each new goroutine or timer wakes a thread that finds nothing to do.
	cores = runtime.GOMAXPROCS(1)
}

// Outlive gives all its cores back to a process that turns out to have more work.
func Outlive() { runtime.GOMAXPROCS(cores) }
