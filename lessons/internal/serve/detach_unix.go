//go:build unix

package serve

import (
	"os/exec"
	"syscall"
)

// detach keeps the agent from waiting for the command, or ending it with the hook.
func detach(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
