package publish

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/team/share"
)

// shareLimit is the longest that a push of code waits for our push of records.
const shareLimit = 15 * time.Second

// resendHint is the way out for commits that went without a signature.
const resendHint = "once that is mended, run trace sync --resend RANGE"

// destination takes the pre-push hook's remote and URL. It names the remote, and says whether we share with it.
func (j *Job) destination(ctx context.Context, args []string) (remote string, sharing bool) {
	to, err := share.DestinationOf(ctx, j.Workspace, args[0], args[len(args)-1])
	j.Warn(err)
	if to.Absent != "" {
		j.say("warning: nothing is shared, because there is no remote %q: run trace init --share-remote %s", to.Absent, to.Remote)
	}
	return to.Remote, to.Shares
}

// dueOn lists the sessions that are due for a commit on a remote, and not for one that was pushed elsewhere.
func (j *Job) dueOn(ctx context.Context, remote string) []string {
	return slices.DeleteFunc(recording.Due(j.Workspace), func(id string) bool {
		commit, _ := os.ReadFile(recording.DuePath(j.Workspace, id))
		missing, err := share.FirstUnpushed(ctx, j.Workspace, remote, string(commit))
		return err != nil || missing != ""
	})
}

// queue signs the records of pushed commits. When sharing, it queues them, and those of the sessions that were just stored.
func (j *Job) queue(ctx context.Context, outbox share.Outbox, sharing bool, commits, sessions []string) {
	if len(commits)+len(sessions) == 0 {
		return
	}
	signer := j.signer()
	if signer == nil && !sharing {
		return
	}
	shared, err := share.Pack(ctx, j.Workspace, commits, signer)
	if err != nil {
		j.fail(fmt.Errorf("the records were not signed: %w; %s", err, resendHint))
	}
	if sharing {
		sessions = slices.DeleteFunc(sessions, func(id string) bool { return !slices.Contains(j.stored, id) })
		j.Warn(outbox.Add(shared, sessions...))
	}
}

// sendDuringPush asks for no password and soon gives up: the code must not wait for the records.
func (j *Job) sendDuringPush(ctx context.Context, outbox share.Outbox) (interrupted bool) {
	// Our git is off the terminal, so Ctrl-C reaches it only through us.
	signalled, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	limited, cancel := context.WithTimeout(signalled, shareLimit)
	defer cancel()
	outbox.Unattended = true
	if err := j.sendInHurry(limited, outbox); err != nil {
		j.say("warning: %v", err)
	}
	return signalled.Err() != nil && ctx.Err() == nil
}

func (j *Job) send(ctx context.Context, outbox share.Outbox) error {
	sent, err := outbox.Send(ctx)
	for _, warning := range sent.Warnings {
		j.say("warning: %s", warning)
	}
	if what := Amount(sent.Records, sent.Sets); what != "" {
		j.done("shared " + what + " with " + outbox.Remote)
	}
	if refusal, ok := errors.AsType[*share.RefusedError](err); ok {
		return fmt.Errorf("your code goes through to %s, but Trace's records do not: %w. They are tried again at the next push or trace sync: %s",
			outbox.Remote, refusal, refusal.WayOut())
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("it did not answer in time")
	}
	if err != nil {
		return fmt.Errorf("sharing with %s failed, and is tried again at the next push or trace sync: %w", outbox.Remote, err)
	}
	return nil
}

// Amount names a number of records and evidence sets, or gives "" for none.
func Amount(records, sets int) string {
	var parts []string
	if records > 0 {
		parts = append(parts, console.Count(records, "record"))
	}
	if sets > 0 {
		parts = append(parts, console.Count(sets, "evidence set"))
	}
	return strings.Join(parts, " and ")
}
