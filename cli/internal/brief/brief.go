// Package brief tunes the runtime for a process that usually lives for milliseconds.
// It imports only the runtime, so that Go starts it before the other packages.
package brief

import "runtime"

// cores is how many the process would have had.
var cores int

func init() {
	growStack(0)
	// With more, each new goroutine or timer wakes a thread that finds nothing to do.
	cores = runtime.GOMAXPROCS(1)
}

// Outlive gives all its cores back to a process that turns out to have more work.
func Outlive() { runtime.GOMAXPROCS(cores) }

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
