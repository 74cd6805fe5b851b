package publish

import (
	"context"
	"errors"
	"time"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/faultlog"
	"github.com/trace/trace/team/share"
)

// backgroundLimit ends a send that nobody waits for.
const backgroundLimit = time.Hour

// sendInHurry leaves a long fetch to a process that goes on when ctx has ended.
func (j *Job) sendInHurry(ctx context.Context, outbox share.Outbox) error {
	outbox.Hurried = true
	err := j.send(ctx, outbox)
	if !errors.Is(err, share.ErrLongFetch) {
		return err
	}
	tool, err := j.Console.Umbrella()
	if err != nil {
		return err
	}
	records, sets := outbox.Waiting()
	ended, err := j.Console.Background(j.Workspace.Root, tool, "sync", "--background")
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		j.say("the team's records are still being fetched from %s; yours follow in the background", outbox.Remote)
		return nil
	case err = <-ended:
	}
	recordsLeft, setsLeft := outbox.Waiting()
	if what := Amount(records-recordsLeft, sets-setsLeft); what != "" {
		j.done("shared " + what + " with " + outbox.Remote)
	}
	if err != nil {
		outbox.Hurried = false
		return j.send(ctx, outbox) // That names the cause.
	}
	return nil
}

// sendInBackground is the process that sendInHurry starts. Its messages go to the failure log.
func sendInBackground(ctx context.Context, c console.Console) error {
	ctx, cancel := context.WithTimeout(ctx, backgroundLimit)
	defer cancel()
	w, err := c.Workspace(ctx)
	if err != nil {
		return err
	}
	remote, err := share.Remote(ctx, w)
	if err != nil {
		return err
	}
	sent, err := share.Outbox{Workspace: w, Remote: remote, Unattended: true}.Send(ctx)
	for _, warning := range sent.Warnings {
		faultlog.Add(w, c.Now(), "sharing", errors.New(warning))
	}
	return err
}
