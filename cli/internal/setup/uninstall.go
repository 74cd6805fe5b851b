package setup

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/workspace"
)

// Uninstall is `trace uninstall`.
func Uninstall() console.Command {
	return console.Command{
		Name:    "uninstall",
		Summary: "Stop recording, and restore the settings and git hooks",
		Usage:   "[--private | --global] [--purge] [--yes]",
		Details: "It covers every worktree of the clone, and first says what it will change. Stored\n" +
			"evidence and commit records stay, and so does whatever exists nowhere else.",
		Example: "trace uninstall --private",
		Define: func(flags *pflag.FlagSet) console.Action {
			private := flags.Bool("private", false, "stop recording for you only, and leave the team's files alone")
			global := flags.Bool("global", false, "remove the set-up of trace init --global")
			purge := flags.Bool("purge", false, "also delete the sessions and owners that exist nowhere else")
			yes := flags.BoolP("yes", "y", false, "do not ask; without --private, this also removes the team's files")
			return func(ctx context.Context, c console.Console, args []string) error {
				if err := console.NoArguments(args); err != nil {
					return err
				}
				ask := newQuestions(c, *yes)
				switch {
				case *global && (*private || *purge):
					return console.Usagef("--global changes no repository, so it takes neither --private nor --purge")
				case *global:
					return uninstallGlobal(c, ask)
				}
				return uninstall(ctx, c, ask, removal{personal: *private, purge: *purge})
			}
		},
	}
}

// removal is what one uninstall is going to do.
type removal struct {
	personal bool // nothing that git tracks changes
	purge    bool

	checkouts []workspace.Workspace
	places    []workspace.Workspace // each trace directory once
	plan      *install.Plan
	unsaved   recording.Unsaved
	unsure    error // why unsaved may be incomplete
}

func uninstall(ctx context.Context, c console.Console, ask *questions, r removal) error {
	w, err := c.Workspace(ctx)
	if err != nil {
		return err
	}
	r.checkouts, err = install.Checkouts(ctx, w)
	if err != nil {
		return err
	}
	r.personal = r.personal || w.SetUp.Personal()
	r.findUnsaved(ctx, c)
	teams, err := r.planFiles(ctx)
	if err != nil {
		return err
	}
	r.announce(c, teams)
	if ask.possible() && !ask.confirms("Stop recording?") {
		return errNothingChanged
	}
	if len(teams) > 0 && !r.forTheTeam(ask) {
		c.Say("The team's files stay as they are. To remove them for everyone, run trace uninstall --yes.")
		r.personal = true
		_, err = r.planFiles(ctx)
	}
	if err == nil {
		err = r.apply(ctx, c.Now())
	}
	if err == nil {
		r.report(ctx, c)
	}
	return err
}

// forTheTeam decides about the committed files. Where nobody can be asked, only whoever added them takes them away.
func (r *removal) forTheTeam(ask *questions) bool {
	if ask.possible() {
		return ask.confirms("Also remove the team's files, which stops recording for everyone once you commit that?")
	}
	return ask.answered || install.OptedIn(r.checkouts)
}

// planFiles returns the files in the plan that git tracks.
func (r *removal) planFiles(ctx context.Context) (tracked []string, err error) {
	plan := install.PlanRemoval
	if r.personal {
		plan = install.PlanPersonalRemoval
	}
	r.plan, err = plan(ctx, r.checkouts, install.SettingsOf(registry.All(), agent.Options{}))
	changed := r.plan.Changed()
	if hooks, findErr := install.FindGitHooks(ctx, r.checkouts[0]); findErr == nil && !r.personal {
		changed = append(changed, hooks.Shims()...)
	}
	return install.Tracked(ctx, r.checkouts, changed), err
}

func (r *removal) findUnsaved(ctx context.Context, c console.Console) {
	for _, w := range append(slices.Clone(r.checkouts), install.LastUsed(r.checkouts[0])) {
		if slices.ContainsFunc(r.places, func(known workspace.Workspace) bool { return known.Dir == w.Dir }) {
			continue
		}
		r.places = append(r.places, w)
		found, err := recording.FindUnsaved(ctx, w, c.Now)
		r.unsaved.Sessions = append(r.unsaved.Sessions, found.Sessions...)
		r.unsaved.Uncommitted = append(r.unsaved.Uncommitted, found.Uncommitted...)
		r.unsure = errors.Join(r.unsure, err)
	}
}

func (r *removal) keepsState() bool { return !r.purge && (r.unsaved.Any() || r.unsure != nil) }

func (r *removal) announce(c console.Console, teams []string) {
	own := slices.DeleteFunc(r.plan.Changed(), func(path string) bool { return slices.Contains(teams, path) })
	list(c, "For you only, this removes Trace from:", append(own, "this clone's git hooks"))
	list(c, "Git tracks these, so removing Trace from them affects your teammates once you commit it:", teams)
	var only []string
	if ids := r.unsaved.Sessions; len(ids) > 0 {
		only = append(only, console.Count(len(ids), "session")+" not yet pushed or stored: "+someOf(ids))
	}
	if ids := r.unsaved.Uncommitted; len(ids) > 0 {
		only = append(only, "the owners of the uncommitted lines of "+someOf(ids))
	}
	if r.unsure != nil {
		only = append(only, "perhaps more: "+r.unsure.Error())
	}
	heading := "These exist nowhere else, and are kept:"
	if r.purge {
		heading = "These exist nowhere else, and --purge deletes them:"
	}
	list(c, heading, only)
}

func someOf(ids []string) string {
	const most = 5
	if len(ids) > most {
		return strings.Join(ids[:most], ", ") + " and others"
	}
	return strings.Join(ids, ", ")
}

func (r *removal) apply(ctx context.Context, now time.Time) error {
	for _, w := range r.checkouts {
		if r.personal {
			w.SetUp = workspace.Private // Committed shims stay.
		}
		// A hooks folder that another clone shares is repaired by that clone's next session.
		if w.Config.Enabled() || install.EverInstalled(w) {
			if err := install.RemoveGitHooks(ctx, w); err != nil {
				return err
			}
		}
	}
	err := r.plan.Apply()
	if err != nil {
		return err
	}
	if !r.keepsState() {
		for _, w := range r.places {
			err = errors.Join(err, collect.RemoveSpecFolders(w))
		}
		err = errors.Join(err, install.RemoveState(r.places))
	}
	for _, w := range r.checkouts {
		err = errors.Join(err, recording.Interrupt(w, now))
	}
	// The team's config or the user's own would start recording again.
	after, openErr := workspace.Open(ctx, r.checkouts[0].Root, r.checkouts[0].Env)
	if openErr == nil && after.Config.Enabled() {
		err = errors.Join(err, after.SetStopped(true))
	}
	return errors.Join(err, openErr)
}

func (r *removal) report(ctx context.Context, c console.Console) {
	c.Say("Trace no longer records this repository.")
	for _, checkout := range r.checkouts {
		if names := uncommitted(ctx, checkout, r.plan.Changed(), "--modified"); len(names) > 0 {
			c.Say("Files that git tracks changed in %s: %s", checkout.Root, strings.Join(names, " "))
		}
	}
	if clone, _ := r.checkouts[0].Clone(); clone.RetentionDays > 0 {
		c.Say("No conversation expires meanwhile. The retention of %s holds again after trace init.", console.Count(clone.RetentionDays, "day"))
	}
	for _, place := range r.places {
		if _, err := os.Stat(place.EvidenceRoot()); err == nil {
			c.Say("Stored evidence stays in %s.", place.EvidenceRoot())
		}
		if _, err := os.Stat(place.Private("sessions")); err == nil {
			c.Say("The journal and the sessions stay, unredacted, in %s. trace init takes them up again, and trace uninstall --purge deletes them.", place.Private())
		}
	}
}
