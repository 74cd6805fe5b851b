package setup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/tracecore/agent"
)

// Uninstall is `trace uninstall`.
func Uninstall() console.Command {
	return console.Command{
		Name:    "uninstall",
		Summary: "Stop recording, and restore the settings and git hooks",
		Usage:   "[--yes]",
		Details: "Stored evidence and commit records stay. The journal, the transcript copies\nand this clone's settings are deleted.",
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
	plan := install.NewPlan(w)
	if err := errors.Join(plan.RemoveSettings(install.SettingsOf(registry.All(), agent.Options{})), plan.RemoveConfig()); err != nil {
		return err
	}
	if !yes && console.IsTerminal(c.Stdin) && c.Env.Get("CHAINLOOP_NO_PROMPT") == "" && !confirmed(c) {
		return errors.New("nothing was changed")
	}
	// A hooks folder that another clone shares is repaired by that clone's next session.
	if w.Config.Enabled() || install.EverInstalled(w) {
		if err := install.RemoveGitHooks(ctx, w); err != nil {
			return err
		}
	}
	if err := plan.Apply(); err != nil {
		return err
	}
	if err := errors.Join(collect.RemoveSpecFolders(w), install.RemoveState(w)); err != nil {
		return err
	}
	c.Say("Trace no longer records this repository.")
	if _, err := os.Stat(w.EvidenceRoot()); err == nil {
		c.Say("Stored evidence stays in %s.", w.EvidenceRoot())
	}
	return nil
}

func confirmed(c console.Console) bool {
	_, _ = fmt.Fprint(c.Stderr, "Remove Trace's hooks, and forget the sessions that were never pushed? [y/N] ")
	answer, _ := bufio.NewReader(c.Stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
