package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/faultlog"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

// gitHook serves the shims. It fails only at pre-push, and only under traceRequired.
func gitHook(ctx context.Context, c console.Console, args []string) int {
	w, err := workspace.Open(ctx, c.Dir, c.Env)
	if len(args) == 0 || errors.Is(err, git.ErrNoRepository) || (err == nil && !w.Config.Enabled()) {
		return 0
	}
	name := args[0]
	if err != nil {
		c.Say("trace: nothing is recorded until this is corrected: %v", err)
		return 0
	}
	if name == "pre-push" {
		return prePush(c, w, args[1:])
	}
	if name == "post-commit" && recording.InUnrecordedShell(w, c.Env) {
		if err := attribution.NoteUnrecorded(w, record.ReasonUnrecordedAgent, c.Now()); err != nil {
			faultlog.Add(w, c.Now(), name, err)
		}
	}
	if err := noteIfOff(c, w); err != nil {
		faultlog.Add(w, c.Now(), name, err)
	}
	switch {
	case name == "commit-msg" && len(args) > 1 && (!w.SetUp.Personal() || w.Config.Trailer):
		err = commitMsg(ctx, c, w, args[1])
	case name == "post-commit":
		err = postCommit(ctx, c, w)
	case name == finishCommand:
		err = finish(ctx, c, w)
	}
	if err != nil {
		faultlog.Add(w, c.Now(), name, err)
	}
	return 0
}

func prePush(c console.Console, w workspace.Workspace, args []string) int {
	err := startPrePush(c, w, args, c.Stdin)
	if err == nil {
		return 0
	}
	// With 1, the tool has already explained and logged its failure.
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		faultlog.Add(w, c.Now(), "pre-push", err)
		c.Say("trace: no evidence was stored: %v", err)
	}
	if !w.Config.Required {
		return 0
	}
	c.Say("trace: the push is blocked, because %s sets traceRequired", w.Config.File)
	return 1
}

// startPrePush hands the work of a push to the umbrella tool, which links redaction and in-toto.
func startPrePush(c console.Console, w workspace.Workspace, args []string, updates io.Reader) error {
	tool, err := c.Umbrella()
	if err != nil {
		return err
	}
	cmd := exec.Command(tool, append([]string{"pre-push", "--"}, args...)...)
	cmd.Dir = w.Root
	cmd.Env = c.Env
	cmd.Stdin = updates
	cmd.Stderr = c.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", tool, err)
	}
	return nil
}
