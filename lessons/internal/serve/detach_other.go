//go:build !unix

package serve

import "os/exec"

// detach has nothing to do where a child outlives its parent anyway.
func detach(*exec.Cmd) {}
