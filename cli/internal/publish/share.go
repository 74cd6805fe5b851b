package publish

import (
	"bytes"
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
	"github.com/trace/trace/cli/internal/share"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/workspace"
)

// shareLimit is the longest that a push of code waits for our push of records.
const shareLimit = 15 * time.Second

// resendHint is the way out for commits that went without a signature.
const resendHint = "once that is mended, run trace sync --resend RANGE"

// destination takes the pre-push hook's remote and URL. It names the remote, and says whether we share with it.
func (j *Job) destination(ctx context.Context, args []string) (remote string, sharing bool) {
	w := j.Workspace
	if w.Config.Share == config.ShareNothing {
		return args[0], false
	}
	chosen, err := share.Remote(ctx, w)
	j.Warn(err)
	if chosen == args[0] {
		return chosen, true
	}
	urls := share.PushURLs(ctx, w.Git(), chosen)
	if len(urls) == 1 && urls[0] == args[len(args)-1] {
		return chosen, true
	}
	if len(urls) == 0 && len(share.PushURLs(ctx, w.Git(), args[0])) > 0 {
		j.say("warning: nothing is shared, because there is no remote %q: run trace init --share-remote %s", chosen, args[0])
	}
	return args[0], false
}

// dueOn lists the sessions that are due for a commit on a remote, and not for one that was pushed elsewhere.
func (j *Job) dueOn(ctx context.Context, remote string) []string {
	return slices.DeleteFunc(recording.Due(j.Workspace), func(id string) bool {
		commit, _ := os.ReadFile(recording.DuePath(j.Workspace, id))
		missing, err := firstNotOn(ctx, j.Workspace, remote, string(commit))
		return err != nil || missing != ""
	})
}

// firstNotOn takes commits, one a line, and returns one that the remote is not known to have, or "".
func firstNotOn(ctx context.Context, w workspace.Workspace, remote, commits string) (string, error) {
	var missing strings.Builder
	err := w.Git().Run(ctx, strings.NewReader(commits), &missing, "rev-list", "-1", "--stdin", "--not", "--remotes="+remote)
	return missing.String(), err
}

// vouch signs the records of pushed commits. When sharing, it queues them, and those of the sessions that were just stored.
func (j *Job) vouch(ctx context.Context, outbox share.Outbox, sharing bool, commits, sessions []string) {
	if len(commits)+len(sessions) == 0 {
		return
	}
	signer := j.signer()
	if signer == nil && !sharing {
		return
	}
	parcel, err := share.Vouch(ctx, j.Workspace, commits, signer)
	if err != nil {
		j.fail(fmt.Errorf("the records were not signed: %w; %s", err, resendHint))
	}
	if sharing {
		sessions = slices.DeleteFunc(sessions, func(id string) bool { return !slices.Contains(j.stored, id) || !j.consents() })
		j.Warn(outbox.Add(parcel, sessions...))
	}
}

// sendsOurRefs reads the pre-push hook's input. A mirror push, or a deletion by hand, would fail if we moved such a ref first.
func sendsOurRefs(updates []byte) bool { return bytes.Contains(updates, []byte(" refs/trace/")) }

func (j *Job) consents() bool {
	clone, err := j.Workspace.Clone()
	return err == nil && clone.ShareEvidence && j.Workspace.Config.Share == config.ShareEvidence
}

// sendDuringPush asks for no password and soon gives up: the code must not wait for the records.
func (j *Job) sendDuringPush(ctx context.Context, outbox share.Outbox) (interrupted bool) {
	// Our git is off the terminal, so Ctrl-C reaches it only through us.
	signalled, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	limited, cancel := context.WithTimeout(signalled, shareLimit)
	defer cancel()
	outbox.Unattended = true
	if err := j.send(limited, outbox); err != nil {
		j.say("warning: %v", err)
	}
	return signalled.Err() != nil && ctx.Err() == nil
}

func (j *Job) send(ctx context.Context, outbox share.Outbox) error {
	sent, err := outbox.Send(ctx, j.consents())
	for _, warning := range sent.Warnings {
		j.say("warning: %s", warning)
	}
	if what := Amount(sent.Records, sent.Sets); what != "" {
		j.say("shared %s with %s", what, outbox.Remote)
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

// isDryRun reads git's command line. Git takes any unambiguous start of a long option, and short ones in a cluster.
func isDryRun(args []string) (dry bool) {
	starts := func(option, arg, shortest string) bool {
		return strings.HasPrefix(option, arg) && len(arg) >= len(shortest)
	}
	for i := slices.Index(args, "push") + 1; 0 < i && i < len(args) && args[i] != "--"; i++ {
		switch arg := args[i]; {
		case starts("--dry-run", arg, "--dr"):
			dry = true
		case starts("--no-dry-run", arg, "--no-dr"):
			dry = false
		case arg == "--push-option":
			i++
		case strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--"):
			flags, value, takesValue := strings.Cut(arg, "o")
			dry = dry || strings.Contains(flags, "n")
			if takesValue && value == "" {
				i++
			}
		}
	}
	return dry
}
