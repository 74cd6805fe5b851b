package publish

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/team"
	"github.com/trace/trace/team/share"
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
			background := flags.Bool("background", false, "only send what waits, for a push that could not")
			flags.Lookup("background").Hidden = true
			return func(ctx context.Context, c console.Console, args []string) error {
				if *background {
					return sendInBackground(ctx, c)
				}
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
	plan, err := share.PlanSync(ctx, w, o.forward)
	if err != nil {
		return err
	}
	job := &Job{Console: c, Workspace: w}
	outbox := share.Outbox{Workspace: w, Remote: plan.Remote}
	report := func(err error) {
		if err != nil {
			c.Say("trace sync: %v", err)
			job.failed = true
		}
	}
	report(plan.Lack)
	if plan.Fetches {
		report(job.receive(ctx, plan.Remote, ""))
	}
	if o.fork != "" {
		report(job.receive(ctx, o.fork, " from the fork"))
	}
	if o.forward && !job.failed {
		report(outbox.Forward(ctx, o.fork))
	}
	job.takeBack(ctx)
	sessions := job.dueOn(ctx, plan.Remote)
	job.storeDue(ctx, recording.Due(w))
	var resend share.Resend
	if o.resend != "" {
		resend, err = share.PlanResend(ctx, w, plan.Remote, o.resend)
		report(err)
	}
	for _, session := range resend.Sessions {
		job.storePushed(ctx, session.ID, session.Rev)
		sessions = append(sessions, session.ID)
	}
	job.queue(ctx, outbox, plan.Sends, resend.Commits, sessions)
	if plan.Sends {
		report(job.send(ctx, outbox))
	}
	job.Upload(ctx, w.Config)
	return job.Result()
}

func (j *Job) receive(ctx context.Context, remote, whence string) error {
	const mostShown = 20
	received, err := team.Receive(ctx, j.Workspace, remote, j.Console.Now())
	for _, refusal := range received.Refused[:min(len(received.Refused), mostShown)] {
		j.say("warning: refused %s", refusal)
	}
	if more := len(received.Refused) - mostShown; more > 0 {
		j.say("warning: refused %d more", more)
	}
	if received.Dropped > 0 {
		j.say("dropped %s that the team has deleted", console.Count(received.Dropped, "evidence set"))
	}
	for _, id := range received.Forgotten {
		j.say("warning: a teammate had your session %s forgotten, so it is not shared again; trace forget %[1]s removes your own copy", id)
	}
	if err == nil {
		j.say("fetched %s%s", console.Count(received.Records, "new record"), whence)
	}
	return err
}
