package install

import (
	"context"
	"errors"
	"slices"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/workspace"
)

// Ready installs what a clone does not get from the repository: the git hooks
// and the agent's personal settings. It returns the git hooks that it wrote.
func Ready(ctx context.Context, w workspace.Workspace, provider agent.Provider, tool string) ([]string, error) {
	hooks, err := FindGitHooks(ctx, w)
	if err != nil {
		return nil, err
	}
	changed, err := hooks.Install(ctx, tool)
	if len(Installed(w, []agent.Provider{provider})) == 0 {
		return changed, err
	}
	settings, _ := Expected(w, provider)
	personal := slices.DeleteFunc(settings, func(file agent.SettingsFile) bool {
		return !file.Personal
	})
	// A personal file that does not parse, or that git tracks, is left as it is, for doctor to name.
	if plan := NewPlan(w); plan.AddSettings(personal) == nil && len(plan.edits) > 0 && !tracked(ctx, w, personal) {
		err = errors.Join(err, plan.Apply())
	}
	return changed, err
}

func tracked(ctx context.Context, w workspace.Workspace, settings []agent.SettingsFile) bool {
	return slices.ContainsFunc(settings, func(file agent.SettingsFile) bool {
		runner := w.Git()
		runner.Dir = roots(w, file)[0]
		listed, _ := runner.Line(ctx, "ls-files", "--", file.Path)
		return listed != ""
	})
}
