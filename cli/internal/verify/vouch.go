package verify

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/team"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/config"
)

// Vouch is `trace vouch`.
func Vouch() console.Command {
	return console.Command{
		Name:    "vouch",
		Summary: "Answer, with your signature, for commits that have no record",
		Usage:   "--as human|unknown|ai:AGENT [--model MODEL] COMMIT | BASE..TIP",
		Details: "No commit is rewritten, and lines that a record observed keep their owners.\nA later vouch for a commit replaces an earlier one.",
		Example: "trace vouch --as human origin/main..origin/fix-typo",
		Define: func(flags *pflag.FlagSet) console.Action {
			as := flags.String("as", "", "the `owner` of the lines: human, unknown or ai:AGENT")
			model := flags.String("model", "", "the agent's `model`, for a policy that lists models")
			return func(ctx context.Context, c console.Console, args []string) error {
				if len(args) != 1 || *as == "" {
					return console.Usagef("give --as, and one commit or range")
				}
				owner, err := team.ParseOwner(*as, *model)
				if err != nil {
					return console.Usagef("%w", err)
				}
				return vouch(ctx, c, args[0], owner)
			}
		},
	}
}

func vouch(ctx context.Context, c console.Console, revisions string, owner record.Owner) error {
	source, err := view.Open(ctx, c)
	if err != nil {
		return err
	}
	defer view.Close(c, source)
	w := source.Workspace
	r, err := source.ParseRange(ctx, []string{strings.Replace(revisions, "...", "..", 1)})
	if err != nil {
		return err
	}
	if r.Base() == "" {
		r.Revs = []string{r.Tip + "^!"} // Nobody means to answer for a whole history by naming one commit.
	}
	remote, err := share.Remote(ctx, w)
	if err != nil {
		return err
	}
	outbox := share.Outbox{Workspace: w, Remote: remote}
	done, err := team.Vouch(ctx, outbox, r.Revs, owner, c.Now())
	if err != nil {
		return err
	}
	vouched := 0
	for _, commit := range done {
		if commit.Skipped != "" {
			c.Print("skipped  %.12s %s (%s)", commit.ID, commit.Subject, commit.Skipped)
			continue
		}
		vouched++
		c.Print("vouched  %.12s %s (%s as %s, %d left as observed)", commit.ID, commit.Subject, console.Count(commit.Lines, "line"), owner.Kind, commit.Observed)
	}
	if vouched == 0 {
		return errors.New("no commit of the range needs a vouch")
	}
	if w.Config.Share == config.ShareNothing {
		c.Say("The vouch stays in this clone until you run trace init --share attribution and trace sync.")
		return nil
	}
	if _, err := outbox.Send(ctx); err != nil {
		return fmt.Errorf("the vouch is signed, and waits for the next push or trace sync: %w", err)
	}
	c.Say("Shared the vouch for %s with %s. Run the gate's job again.", console.Count(vouched, "commit"), remote)
	return nil
}
