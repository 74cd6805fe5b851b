package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/share"
	"github.com/trace/trace/tracecore/config"
)

// shareLimit is the longest that a push of code waits for our push of records.
const shareLimit = 15 * time.Second

// vouch signs the records of pushed commits, and queues them if they went to the remote that we share with.
func (j *Job) vouch(ctx context.Context, remote string, commits []string) (outbox share.Outbox, sharing bool) {
	w := j.Workspace
	signer := j.signer()
	if w.Config.Share != config.ShareNothing {
		chosen, err := share.Remote(ctx, w)
		j.Warn(err)
		outbox, sharing = share.Outbox{Workspace: w, Remote: chosen}, chosen == remote
	}
	if len(commits)+len(j.stored) == 0 || signer == nil && !sharing {
		return outbox, sharing
	}
	parcel, err := share.Vouch(ctx, w, commits, signer)
	if err != nil {
		j.fail(fmt.Errorf("the records were not signed: %w", err))
	}
	if sharing {
		var sessions []string
		if j.consents() {
			sessions = j.stored
		}
		j.Warn(outbox.Add(parcel, sessions...))
	}
	return outbox, sharing
}

func (j *Job) consents() bool {
	clone, err := j.Workspace.Clone()
	return err == nil && clone.ShareEvidence && j.Workspace.Config.Share == config.ShareEvidence
}

// sendDuringPush asks for no password and soon gives up: the code must not wait for the records.
func (j *Job) sendDuringPush(ctx context.Context, outbox share.Outbox) {
	ctx, cancel := context.WithTimeout(ctx, shareLimit)
	defer cancel()
	outbox.Workspace.Env = outbox.Workspace.Env.With("GIT_TERMINAL_PROMPT=0")
	if err := j.send(ctx, outbox); err != nil {
		j.say("warning: %v", err)
	}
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
			if dry = dry || strings.Contains(flags, "n"); takesValue && value == "" {
				i++
			}
		}
	}
	return dry
}
