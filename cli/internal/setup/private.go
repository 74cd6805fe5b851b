package setup

import (
	"context"
	"errors"
	"slices"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/workspace"
)

// workspaceToSetUp returns the workspace under the config that init is to write.
// For --private=false it takes the private set-up out, and returns the agents that it had.
func workspaceToSetUp(ctx context.Context, w workspace.Workspace, o *options) (target workspace.Workspace, wasPrivate []agent.Provider, err error) {
	if len(o.leaveOut) > 0 {
		return w, nil, console.Usagef("--leave-out needs --global")
	}
	isPrivate := w.SetUp == workspace.Private
	if o.private || (isPrivate && !o.given("private")) {
		w, err = w.Under(workspace.Private)
		return w, nil, err
	}
	if o.given("trailer") {
		return w, nil, console.Usagef("--trailer needs --private or --global: the repository's own set-up always adds the trailer")
	}
	shared, err := w.Under(workspace.Shared)
	if err != nil || !isPrivate {
		return shared, nil, err
	}
	wasPrivate = install.Installed(w, registry.All())
	_, err = o.settings(shared.Config)
	if err == nil {
		err = removePrivate(ctx, w)
	}
	return shared, wasPrivate, err
}

func removePrivate(ctx context.Context, w workspace.Workspace) error {
	checkouts, err := install.Checkouts(ctx, w)
	if err != nil {
		return err
	}
	plan, err := install.PlanPersonalRemoval(ctx, checkouts, install.SettingsOf(registry.All(), agent.Options{}))
	if err != nil {
		return err
	}
	return plan.Apply()
}

// settingsToInstall returns the agents that can be set up, with their files. One that was only found, and cannot, costs a warning.
func settingsToInstall(ctx context.Context, c console.Console, w workspace.Workspace, o *options, wanted, chosen []agent.Provider) ([]agent.Provider, []agent.SettingsFile, error) {
	var agents []agent.Provider
	var settings []agent.SettingsFile
	var refusals error
	for _, provider := range wanted {
		own, err := install.SettingsIn(ctx, w, provider, o.agentOptions(w.Config))
		named := slices.ContainsFunc(chosen, func(p agent.Provider) bool { return p.Info().Name == provider.Info().Name })
		if err != nil && named {
			return nil, nil, err
		}
		if err == nil {
			agents = append(agents, provider)
		}
		settings = append(settings, own...)
		refusals = errors.Join(refusals, err)
	}
	if refusals != nil && len(agents) > 0 {
		c.Say("Warning: %v", refusals)
		return agents, settings, nil
	}
	return agents, settings, refusals
}
