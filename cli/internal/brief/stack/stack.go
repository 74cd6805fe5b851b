// Package stack makes room on a goroutine's stack.
package stack

// Grow makes the stack grow once while it is shallow. Left to itself it is
// copied several times deep in a call, which costs about 3% of a hook.
func Grow() { frame(0) }

//go:noinline
func frame(index int) byte {
	if index >= 0 {
		return 0
	}
	var room [20 << 10]byte
	return room[-index]
}
