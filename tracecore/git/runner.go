package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/trace/trace/tracecore"
)

// Runner starts git in one folder.
type Runner struct {
	Dir string
	Env tracecore.Env
	// Unattended keeps git from asking for a password. On Unix, git also gets no
	// terminal and so no Ctrl-C, and the end of the context ends all that it started.
	Unattended bool
}

// Error is a git command that failed.
type Error struct {
	Args   []string
	Code   int // -1 when git did not exit by itself
	Stderr string
	Err    error
}

func (e *Error) Error() string {
	cause := e.Stderr
	if cause == "" {
		cause = e.Err.Error()
	}
	return fmt.Sprintf("git %s: %s", subcommand(e.Args), cause)
}

func (e *Error) Unwrap() error { return e.Err }

// subcommand leaves out the other arguments, which may hold a URL with a password.
func subcommand(args []string) string {
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || (args[i-1] != "-c" && args[i-1] != "-C")) {
			return arg
		}
	}
	return ""
}

// Detached returns env without the variables by which git ties a hook to its
// repository and index, so that git finds the repository from its folder.
func Detached(env tracecore.Env) tracecore.Env {
	return env.Without("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_IMPLICIT_WORK_TREE")
}

// With returns a runner that also sets the NAME=value pairs.
func (r Runner) With(pairs ...string) Runner {
	r.Env = r.Env.With(pairs...)
	return r
}

// Run runs git until it exits or ctx ends. Either stream may be nil. A failed command gives an [*Error].
func (r Runner) Run(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	cmd, stderr, err := r.command(ctx, args)
	if err != nil {
		return err
	}
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	return failure(ctx, args, stderr, cmd.Run())
}

// Output runs git and returns what it prints.
func (r Runner) Output(ctx context.Context, args ...string) ([]byte, error) {
	var out bytes.Buffer
	err := r.Run(ctx, nil, &out, args...)
	return out.Bytes(), err
}

// Line runs git and returns what it prints, without the last line end.
func (r Runner) Line(ctx context.Context, args ...string) (string, error) {
	out, err := r.Output(ctx, args...)
	return strings.TrimRight(string(out), "\r\n"), err
}

// Process is a running git to talk to, such as cat-file --batch.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.ReadCloser
	wait   func() error
}

// Start starts git with pipes for its input and output. The caller must call Wait.
func (r Runner) Start(ctx context.Context, args ...string) (*Process, error) {
	cmd, stderr, err := r.command(ctx, args)
	if err != nil {
		return nil, err
	}
	process := &Process{wait: func() error { return failure(ctx, args, stderr, cmd.Wait()) }}
	process.Stdin, err = cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	process.Stdout, err = cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, failure(ctx, args, stderr, err)
	}
	return process, nil
}

// Wait closes git's input, discards what is left of its output, and waits for it to exit.
func (p *Process) Wait() error {
	_ = p.Stdin.Close()
	_, _ = io.Copy(io.Discard, p.Stdout)
	return p.wait()
}

func (r Runner) command(ctx context.Context, args []string) (*exec.Cmd, *bytes.Buffer, error) {
	program, err := r.Env.LookPath("git")
	if err != nil {
		return nil, nil, fmt.Errorf("%w: install git, or add it to PATH", err)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = r.Dir
	cmd.Env = r.Env
	cmd.Stderr = &stderr
	// A child of a killed git, such as ssh, must not keep us waiting on its pipes.
	cmd.WaitDelay = time.Second
	if r.Unattended {
		cmd.Env = r.Env.With("GIT_TERMINAL_PROMPT=0", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
		leaveTerminal(cmd)
	}
	return cmd, &stderr, nil
}

func failure(ctx context.Context, args []string, stderr *bytes.Buffer, err error) error {
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	failed := &Error{Args: args, Code: -1, Stderr: strings.TrimSpace(stderr.String()), Err: err}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		failed.Code = exit.ExitCode()
	}
	if ctx.Err() != nil {
		failed.Stderr = ""
		failed.Err = ctx.Err()
	}
	return failed
}
