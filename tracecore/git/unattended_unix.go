//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// leaveTerminal gives git a session of its own, where ssh finds no terminal to prompt on.
func leaveTerminal(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
