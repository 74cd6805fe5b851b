package wrap

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/tracecore/agent"
)

// The statuses that a shell gives.
const (
	statusNotFound = 127
	statusSignal   = 128
)

// supervise runs the command on our streams, passes signals on, and returns its exit status.
func supervise(c console.Console, launch agent.Launch) (int, error) {
	program, err := findProgram(c, launch.Args[0])
	if err != nil {
		c.Say("trace run: %v", err)
		return 0, console.Exit(statusNotFound)
	}
	cmd, err := command(program, launch.Args[1:])
	if err != nil {
		return 0, err
	}
	cmd.Dir = c.Dir
	cmd.Env = launch.Env
	cmd.Stdin = c.Stdin
	cmd.Stdout = c.Stdout
	cmd.Stderr = c.Stderr

	signals := make(chan os.Signal, 8)
	signal.Notify(signals, passedSignals()...)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case received := <-signals:
			if !sentByTerminal(received) {
				_ = cmd.Process.Signal(received)
			}
		case err := <-done:
			return exitStatus(err)
		}
	}
}

func findProgram(c console.Console, name string) (string, error) {
	if filepath.Base(name) == name {
		return c.Env.LookPath(name)
	}
	return exec.LookPath(c.Path(name))
}

func exitStatus(err error) (int, error) {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return 0, err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return statusSignal + int(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}
