//go:build unix

package wrap

import (
	"os"

	"golang.org/x/sys/unix"
)

func passedSignals() []os.Signal {
	return []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2}
}

// sentByTerminal reports whether the command has had the signal already: a
// terminal sends its keys' signals to the whole foreground group, and agents
// take a second Ctrl-C as the order to quit.
func sentByTerminal(received os.Signal) bool {
	if received != unix.SIGINT && received != unix.SIGQUIT {
		return false
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == unix.Getpgrp()
}
