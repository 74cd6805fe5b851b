package checkup

import (
	"slices"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/workspace"
)

// UserSettings finds what is wrong with an agent's settings in the home folder.
func UserSettings(c console.Console, provider agent.Provider) []agent.Problem {
	problems := unreadable(provider, install.UnreadableForUser(c.Env, provider))
	if diagnoser, ok := provider.(agent.UserDiagnoser); ok {
		problems = append(problems, diagnoser.DiagnoseUser(c.Env)...)
	}
	return problems
}

// checkUserHooks is doctor's check of an agent whose own settings hold our hooks.
func checkUserHooks(c console.Console, provider agent.Provider) []agent.Problem {
	user, err := install.User(c.Env)
	if err != nil {
		return problem(err.Error()+".", "Correct it.")
	}
	plan := install.NewPlan(user)
	err = plan.AddUserSettings([]agent.Provider{provider}, agent.Options{Lessons: user.Config.Lessons})
	if err != nil {
		return problem(err.Error()+".", "Correct the file.")
	}
	if stale := plan.Changed(); len(stale) > 0 {
		return problem("Trace's hooks are out of date in "+stale[0]+".", "Run trace init --global.")
	}
	return UserSettings(c, provider)
}

// describeSetUp says which set-up is in force.
func describeSetUp(w workspace.Workspace) string {
	switch {
	case w.SetUp == workspace.Stopped:
		return "stopped in this clone by trace uninstall; trace init or trace init --private starts again"
	case w.SetUp == workspace.LeftOut:
		return "left out of the global set-up, by " + workspace.LeftOutFile(w.Env) + " or as the home folder"
	case !w.Config.Enabled():
		return "none"
	case w.SetUp == workspace.Private:
		return "private, for this clone only"
	case w.SetUp == workspace.Global:
		return "global, from " + w.Config.File
	case workspace.HasGlobal(w.Env):
		return "the repository's, from " + w.Config.File + ", which wins over the global one"
	}
	return "the repository's, from " + w.Config.File
}

// hooked returns the agents that have hooks here, from any set-up.
func hooked(w workspace.Workspace) []agent.Provider {
	return registry.InOrder(slices.Concat(install.Installed(w, registry.All()), install.InstalledForUser(w.Env, registry.All())))
}
