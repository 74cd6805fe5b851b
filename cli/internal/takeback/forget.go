// Package takeback holds the commands by which a person keeps a session's text out of Trace.
package takeback

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/lessonscmd"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/team"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/workspace"
)

// Forget is `trace forget`.
func Forget() console.Command {
	return console.Command{
		Name:    "forget",
		Summary: "Remove a session's text from this clone and from the remote",
		Usage:   "[--yes] SESSION... | --older-than DAYS",
		Details: "It first says what it will remove, and asks. The owners of the session's lines\nstay. Teammates' clones drop the text at their next trace sync.",
		Example: "trace forget 3f2a9c",
		Define: func(flags *pflag.FlagSet) console.Action {
			yes := flags.BoolP("yes", "y", false, "do not ask")
			days := flags.Int("older-than", 0, "forget every session here, teammates' too, whose last message is older than `days`")
			return func(ctx context.Context, c console.Console, args []string) error {
				byAge := flags.Changed("older-than")
				if byAge == (len(args) > 0) {
					return console.Usagef("name a session (trace sessions lists them), or give --older-than")
				}
				if byAge && *days < 1 {
					return console.Usagef("--older-than takes a number of days, from 1")
				}
				return forget(ctx, c, args, *days, *yes)
			}
		},
	}
}

func forget(ctx context.Context, c console.Console, names []string, days int, yes bool) error {
	w, err := c.WorkspaceOrFolder(ctx)
	if err != nil {
		return err
	}
	ids, err := chosen(ctx, c, w, names, days)
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		c.Say("No session here is older than %s.", console.Count(days, "day"))
		return nil
	}
	plan, err := team.PlanForget(ctx, w, ids)
	if err != nil {
		return err
	}
	sayPlan(c, plan)
	if !yes && !confirmed(c) {
		return errors.New("nothing was removed: add --yes to go ahead")
	}
	left, err := plan.Run(ctx, c.Now())
	if plan.Outbox.WaitingStatements() > 0 {
		if _, sendErr := plan.Outbox.Send(ctx); sendErr != nil {
			err = errors.Join(err, fmt.Errorf("%s may still hold the text: run trace forget again when this is mended: %w", plan.Outbox.Remote, sendErr))
		}
	}
	lessons, lessonsErr := lessonscmd.Forget(ctx, w, ids)
	err = errors.Join(err, lessonsErr)
	if err == nil {
		c.Say("Forgot %s.", console.Count(len(ids), "session"))
	}
	for _, file := range lessons {
		c.Say("A lesson that you kept may quote it, and stays: %s", file)
	}
	sayLeft(c, plan, left)
	return err
}

// chosen closes the project before anything is removed, since its git process holds packs open.
func chosen(ctx context.Context, c console.Console, w workspace.Workspace, names []string, days int) ([]string, error) {
	source := project.Open(w, project.Options{Now: c.Now})
	defer source.Close()
	if len(names) == 0 {
		all, err := source.Sessions(ctx)
		return team.Expired(all, days, c.Now()), err
	}
	var ids []string
	for _, name := range names {
		id, err := source.SessionID(ctx, name)
		if errors.Is(err, session.ErrUnknown) {
			id, err = forgottenBefore(ctx, w, name)
		}
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// forgottenBefore lets a person finish what failed, or sign a notice that was not.
func forgottenBefore(ctx context.Context, w workspace.Workspace, name string) (string, error) {
	if w.Withheld(name) != "" {
		return name, nil
	}
	notices, _ := share.Notices(ctx, w) // Outside git there are none.
	var ids []string
	for _, notice := range notices {
		if name != "" && strings.HasPrefix(notice.Session, name) && !slices.Contains(ids, notice.Session) {
			ids = append(ids, notice.Session)
		}
	}
	if len(ids) != 1 {
		return "", fmt.Errorf("%w: %q (trace sessions lists them, and trace sync fetches those of teammates)", session.ErrUnknown, name)
	}
	return ids[0], nil
}

func sayPlan(c console.Console, plan team.Forgetting) {
	for _, trail := range plan.Trails {
		c.Say("Of session %s, this will remove:", trail.Session)
		for _, folder := range trail.Folders {
			c.Say("  - %s", folder)
		}
		c.Say("  - its text in the journal, the caches and this clone's git objects")
		c.Say("  - the mistakes, candidates and archived lessons that trace lessons scan took from it")
		if plan.Tells(trail) {
			c.Say("  - any evidence of it on the remote %s, and in teammates' clones at their next trace sync", plan.Outbox.Remote)
		}
	}
	c.Say("The owners of lines stay, and so do shared totals. This cannot be undone.")
}

func confirmed(c console.Console) bool {
	if !console.IsTerminal(c.Stdin) {
		return false
	}
	c.Say("Go ahead? [y/N]")
	answer, _ := bufio.NewReader(c.Stdin).ReadString('\n') // No answer is a no.
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

func sayLeft(c console.Console, plan team.Forgetting, left team.Forgotten) {
	if left.Unsigned != nil {
		c.Say("warning: the notice is not signed, so requireEvidence will not accept it: %v", left.Unsigned)
	}
	if len(left.Waiting) > 0 {
		c.Say("The journal keeps its copies of these uncommitted files until the push or sync after you commit or discard them: %s", strings.Join(left.Waiting, ", "))
	}
	c.Say("Trace cannot reach:")
	c.Say("  - the agent's own transcript, and forks of the session")
	for _, trail := range plan.Trails {
		if trail.Transcript != "" {
			c.Say("    %s", trail.Transcript)
		}
	}
	for _, trail := range plan.Trails {
		for _, root := range trail.Checkouts {
			c.Say("  - %s, where session %s also worked: run trace forget there", root, trail.Session)
		}
	}
	c.Say("  - what was uploaded to a control plane, and what was committed as code")
	c.Say("  - copies that others made: forks, reports, backups, clones that do not sync")
	c.Say("  - objects that the git host keeps until it collects its garbage")
	c.Say("If a secret leaked, replace the secret.")
}
