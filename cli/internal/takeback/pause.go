package takeback

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/tracecore/workspace"
)

// Pause is `trace pause`.
func Pause() console.Command {
	return console.Command{
		Name:    "pause",
		Summary: "Stop recording in this clone, until trace resume",
		Details: "Lines written meanwhile are unknown. To leave out one session only, start its\nagent with " + workspace.DisableVariable + "=1.",
		Example: "trace pause",
		Define:  inClone(pause),
	}
}

// Resume is `trace resume`.
func Resume() console.Command {
	return console.Command{Name: "resume", Summary: "Record again after trace pause", Example: "trace resume", Define: inClone(resume)}
}

func inClone(act func(context.Context, console.Console, workspace.Workspace) error) func(*pflag.FlagSet) console.Action {
	return func(*pflag.FlagSet) console.Action {
		return func(ctx context.Context, c console.Console, args []string) error {
			if err := console.NoArguments(args); err != nil {
				return err
			}
			w, err := c.Workspace(ctx)
			if err != nil {
				return err
			}
			if !w.Config.Enabled() {
				return errors.New("nothing is recorded in this repository: trace init turns recording on")
			}
			return act(ctx, c, w)
		}
	}
}

func pause(ctx context.Context, c console.Console, w workspace.Workspace) error {
	if err := w.SetPaused(true); err != nil {
		return err
	}
	c.Say("Recording is paused in this clone, and new lines will be unknown. trace resume ends that.")
	// What was done before the pause keeps its owners.
	err := errors.Join(recording.Checkpoint(ctx, w, c.Now), attribution.RecordMissed(ctx, w))
	return errors.Join(err, noteOff(ctx, c, w))
}

func resume(ctx context.Context, c console.Console, w workspace.Workspace) error {
	if !w.Paused() {
		c.Say("Recording was not paused.")
		return nil
	}
	// This fixes what is uncommitted now as unknown, so that later typing is human again.
	if err := errors.Join(noteOff(ctx, c, w), attribution.RecordMissed(ctx, w)); err != nil {
		return err
	}
	if err := w.SetPaused(false); err != nil {
		return err
	}
	c.Say("Recording is on again. Of a session that ran during the pause, only the owners of lines are recorded.")
	return nil
}

// noteOff marks every working tree of the clone.
func noteOff(ctx context.Context, c console.Console, w workspace.Workspace) error {
	listed, err := w.Git().Line(ctx, "worktree", "list", "--porcelain")
	for line := range strings.SplitSeq(listed, "\n") {
		root, ok := strings.CutPrefix(line, "worktree ")
		if !ok {
			continue
		}
		if tree, openErr := workspace.Open(ctx, root, c.Env); openErr == nil && tree.CommonDir == w.CommonDir {
			err = errors.Join(err, attribution.NoteUnrecorded(tree, record.ReasonDisabled, c.Now()))
		}
	}
	return err
}
