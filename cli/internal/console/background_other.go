//go:build !unix

package console

import "os/exec"

func leaveSession(*exec.Cmd) {}
