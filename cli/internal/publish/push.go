package publish

import (
	"bytes"
	"context"
	"io"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/git"
)

// pushLimit is the longest that a push waits for us.
const pushLimit = 10 * time.Minute

// PrePush is the work of git's pre-push hook. It exits with 1 if evidence was not stored or uploaded.
func PrePush() console.Command {
	return console.Command{
		Name:    "pre-push",
		Summary: "Store the evidence of a push; git's pre-push hook starts this",
		Usage:   "REMOTE [URL] < updates",
		Example: "git push",
		Define:  func(*pflag.FlagSet) console.Action { return prePush },
	}
}

func prePush(ctx context.Context, c console.Console, args []string) error {
	if len(args) == 0 {
		return console.Usagef("name the remote")
	}
	ctx, cancel := context.WithTimeout(ctx, pushLimit)
	defer cancel()
	w, err := c.Workspace(ctx)
	flags := parsePushFlags(git.Caller(ctx, c.Env))
	if err != nil || !w.Config.Enabled() || flags.dryRun {
		return err
	}
	job := &Job{Console: c, Workspace: w, summary: &summary{quiet: flags.quiet}}
	job.Warn(recording.Checkpoint(ctx, w, c.Now))
	remote, sharing := job.destination(ctx, args)
	var updates bytes.Buffer
	push, err := attribution.PrePush(ctx, w, remote, io.TeeReader(c.Stdin, &updates))
	job.fail(err)
	for _, warning := range push.Warnings {
		job.say("warning: %s", warning)
	}
	job.takeBack(ctx)
	earlier := recording.Due(w)
	sessions := job.dueOn(ctx, remote)
	for _, session := range job.withoutDeleted(ctx, push) {
		job.storePushed(ctx, session.ID, session.Rev)
		sessions = append(sessions, session.ID)
		earlier = slices.DeleteFunc(earlier, func(id string) bool { return id == session.ID })
	}
	job.storeDue(ctx, earlier)
	outbox := share.Outbox{Workspace: w, Remote: remote}
	job.queue(ctx, outbox, sharing, push.Commits, sessions)
	if sharing && !share.MovesOurRefs(updates.Bytes()) && job.sendDuringPush(ctx, outbox) {
		return console.Exit(1)
	}
	if w.Config.Storage == config.ControlPlane {
		job.Upload(ctx, w.Config)
	}
	job.summarize()
	job.forecast(ctx, push.Commits)
	job.leaveNotices()
	job.Warn(recording.Prune(ctx, w, c.Now()))
	return job.Result()
}
