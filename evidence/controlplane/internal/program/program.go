// Package program runs the user's chainloop CLI.
package program

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/git"
)

// Error is a command that the CLI ended with a failure.
type Error struct {
	Command string
	Code    int
	Stderr  string
}

// Error gives our words for a known failure, and the CLI's last line for any other.
func (e *Error) Error() string {
	if words := explain(e, slices.Concat(credentialCauses(), otherCauses())); words != "" {
		return words
	}
	lines := strings.Split(strings.TrimSpace(e.Stderr), "\n")
	last := strings.Join(strings.FieldsFunc(lines[len(lines)-1], unicode.IsControl), " ")
	if Unreachable(e) {
		return fmt.Sprintf("the control plane is out of reach: check the network and chainloop config view (%.200s)", last)
	}
	return fmt.Sprintf("chainloop %s failed with status %d: %.500s", e.Command, e.Code, last)
}

// Says reports whether err is a failure of the CLI that printed one of the lower-case texts.
func Says(err error, texts ...string) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(failed.Stderr), text) })
}

// Run runs the CLI in dir with no input, for at most limit, and returns its output.
func Run(ctx context.Context, env tracecore.Env, dir string, limit time.Duration, args ...string) ([]byte, error) {
	path, err := env.LookPath("chainloop")
	if err != nil {
		return nil, fmt.Errorf("%w: install Chainloop's CLI, or keep evidence on disk with trace init --local", err)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = dir
	cmd.Env = git.Detached(env).With("CHAINLOOP_NO_PROMPT=1", "PWD="+dir)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = 100 * time.Millisecond // A child of the CLI must not keep us waiting on its pipes.
	err = cmd.Run()
	command := strings.Join(args[:2], " ")
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return stdout.Bytes(), nil
	}
	if ctx.Err() != nil {
		return nil, fmt.Errorf("chainloop %s did not finish in time: %w", command, ctx.Err())
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = &Error{Command: command, Code: exit.ExitCode(), Stderr: stderr.String()}
	}
	return stdout.Bytes(), err
}
