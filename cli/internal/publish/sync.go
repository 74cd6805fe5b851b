package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/cli/internal/share"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/workspace"
)

// Sync is `trace sync`.
func Sync() console.Command {
	return console.Command{
		Name:    "sync",
		Summary: "Fetch the team's records, and send what is waiting",
		Usage:   "[--from FORK [--forward]] [--resend RANGE]",
		Example: "trace sync && trace blame main.go",
		Define: func(flags *pflag.FlagSet) console.Action {
			var o syncOptions
			flags.StringVar(&o.fork, "from", "", "also fetch the records of a `fork`, by remote name or URL")
			flags.BoolVar(&o.forward, "forward", false, "send the fork's records and signatures on to our remote")
			flags.StringVar(&o.resend, "resend", "", "sign and send this clone's records and evidence of a `range` that is pushed already")
			return func(ctx context.Context, c console.Console, args []string) error {
				if o.forward && o.fork == "" {
					return console.Usagef("--forward needs --from")
				}
				if err := console.NoArguments(args); err != nil {
					return err
				}
				return synchronize(ctx, c, o)
			}
		},
	}
}

type syncOptions struct {
	fork, resend string
	forward      bool
}

func synchronize(ctx context.Context, c console.Console, o syncOptions) error {
	w, err := c.Workspace(ctx)
	if err != nil {
		return err
	}
	remote, err := share.Remote(ctx, w)
	if err != nil {
		return err
	}
	sharing := w.Config.Share != config.ShareNothing
	if o.forward && !sharing {
		return errors.New("this repository shares nothing: run trace init --share attribution")
	}
	job := &Job{Console: c, Workspace: w}
	outbox := share.Outbox{Workspace: w, Remote: remote}
	report := func(err error) {
		if err != nil {
			c.Say("trace sync: %v", err)
			job.failed = true
		}
	}
	// The checked-out branch may be older than the config, so fetching does not depend on it.
	if _, err := w.Git().Line(ctx, "remote", "get-url", "--", remote); err == nil {
		report(job.receive(ctx, remote))
	} else if sharing || w.Config.Storage != config.ControlPlane {
		report(fmt.Errorf("there is no remote %q: add it, or choose another with trace init --share-remote", remote))
	}
	if o.fork != "" {
		report(job.receive(ctx, o.fork))
	}
	if o.forward && !job.failed {
		report(outbox.Forward(ctx, o.fork))
	}
	var commits []string
	sessions := job.dueOn(ctx, remote)
	job.storeDue(ctx, recording.Due(job.Workspace))
	if o.resend != "" {
		commits, err = pushedCommits(ctx, w, remote, o.resend)
		report(err)
		sessions = append(sessions, job.storeAgain(ctx, commits)...)
	}
	job.vouch(ctx, outbox, sharing, commits, sessions)
	if sharing {
		report(job.send(ctx, outbox))
	}
	job.Upload(ctx, w.Config)
	return job.Result()
}

func (j *Job) receive(ctx context.Context, remote string) error {
	const mostShown = 20
	received, err := share.Receive(ctx, j.Workspace, remote)
	for _, refusal := range received.Refused[:min(len(received.Refused), mostShown)] {
		j.say("warning: refused %s", refusal)
	}
	if more := len(received.Refused) - mostShown; more > 0 {
		j.say("warning: refused %d more", more)
	}
	if err == nil {
		j.say("fetched %s", console.Count(received.Records, "new record"))
	}
	return err
}

// pushedCommits serves --resend, which makes up for a push that ran without our hook, without a key, or before sharing was on.
func pushedCommits(ctx context.Context, w workspace.Workspace, remote, revisions string) ([]string, error) {
	listed, err := w.Git().Line(ctx, "rev-list", "--end-of-options", revisions, "--")
	if err != nil {
		return nil, fmt.Errorf("%q is not a range of this repository", revisions)
	}
	unpushed, err := firstNotOn(ctx, w, remote, listed)
	if err != nil {
		return nil, err
	}
	if unpushed != "" {
		return nil, fmt.Errorf("commit %.12s is not on %s: git push sends its record", unpushed, remote)
	}
	return strings.Fields(listed), attribution.RecordMissed(ctx, w)
}

// storeAgain stores the evidence of the sessions in commits, which come newest first, and lists them.
func (j *Job) storeAgain(ctx context.Context, commits []string) (sessions []string) {
	repo := attribution.Open(j.Workspace)
	defer repo.Close()
	for _, commit := range commits {
		note, _ := repo.Note(ctx, commit)
		parsed, err := record.Parse(note)
		if err != nil {
			continue
		}
		for _, id := range parsed.Sessions() {
			if !slices.Contains(sessions, id) {
				sessions = append(sessions, id)
				j.storePushed(ctx, id, commit)
			}
		}
	}
	return sessions
}
