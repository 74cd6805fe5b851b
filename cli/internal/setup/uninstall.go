package setup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/install"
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
		Usage:   "[--yes]",
		Details: "It covers every worktree of the clone. Stored evidence and commit records stay.\nThe journal, the transcript copies and the clone's settings are deleted.",
		Example: "trace uninstall --yes",
		Define: func(flags *pflag.FlagSet) console.Action {
			yes := flags.BoolP("yes", "y", false, "do not ask")
			return func(ctx context.Context, c console.Console, args []string) error {
				if err := console.NoArguments(args); err != nil {
					return err
				}
				return uninstall(ctx, c, *yes)
			}
		},
	}
}

func uninstall(ctx context.Context, c console.Console, yes bool) error {
	w, err := c.Workspace(ctx)
	if err != nil {
		return err
	}
	checkouts, err := install.Checkouts(ctx, w)
	if err != nil {
		return err
	}
	plan, err := install.PlanRemoval(ctx, checkouts, install.SettingsOf(registry.All(), agent.Options{}))
	if err != nil {
		return err
	}
	if !yes && console.IsTerminal(c.Stdin) && c.Env.Get("CHAINLOOP_NO_PROMPT") == "" && !confirmed(c) {
		return errors.New("nothing was changed")
	}
	places := append(slices.Clone(checkouts), install.LastUsed(w))
	if err := remove(ctx, plan, checkouts, places); err != nil {
		return err
	}
	c.Say("Trace no longer records this repository.")
	for _, checkout := range checkouts {
		if names := uncommitted(ctx, checkout, plan.Changed(), "--modified"); len(names) > 0 {
			c.Say("Files that git tracks changed in %s: %s", checkout.Root, strings.Join(names, " "))
		}
	}
	var kept []string
	for _, place := range places {
		if _, err := os.Stat(place.EvidenceRoot()); err == nil && !slices.Contains(kept, place.EvidenceRoot()) {
			kept = append(kept, place.EvidenceRoot())
			c.Say("Stored evidence stays in %s.", place.EvidenceRoot())
		}
	}
	return nil
}

func remove(ctx context.Context, plan *install.Plan, checkouts, places []workspace.Workspace) error {
	for _, w := range checkouts {
		// A hooks folder that another clone shares is repaired by that clone's next session.
		if w.Config.Enabled() || install.EverInstalled(w) {
			if err := install.RemoveGitHooks(ctx, w); err != nil {
				return err
			}
		}
	}
	err := plan.Apply()
	if err != nil {
		return err
	}
	for _, w := range places {
		err = errors.Join(err, collect.RemoveSpecFolders(w))
	}
	return errors.Join(err, install.RemoveState(places))
}

func confirmed(c console.Console) bool {
	_, _ = fmt.Fprint(c.Stderr, "Remove Trace's hooks, and forget the sessions that were never pushed? [y/N] ")
	answer, _ := bufio.NewReader(c.Stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
