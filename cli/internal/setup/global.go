package setup

import (
	"cmp"
	"errors"
	"slices"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// initGlobal is `trace init --global`. It writes to no repository.
func initGlobal(c console.Console, o *options, chosen []agent.Provider) error {
	for _, flag := range []string{
		"private", "project", "org", "workflow", "contract", "share", "share-remote", "retention-days",
		"sign-key", "trace-path", "require-trace", "trust-allowlists",
	} {
		if o.given(flag) {
			return console.Usagef("--%s is for one repository: leave out --global, and run trace init there", flag)
		}
	}
	user, err := install.User(c.Env)
	if err != nil {
		return err
	}
	settings, err := o.settings(user.Config)
	if err != nil {
		return err
	}
	agents, err := agentsToSetUp(user, o, chosen, install.InstalledForUser(c.Env, registry.All()))
	if err != nil {
		return err
	}
	var leftOut []string
	for _, dir := range o.leaveOut {
		leftOut = append(leftOut, files.Resolve(c.Path(dir)))
	}
	plan := install.NewPlan(user)
	err = errors.Join(plan.LeaveOut(leftOut), plan.SetConfig(settings), plan.AddUserSettings(agents, o.agentOptions(user.Config)))
	if err == nil {
		err = plan.Apply()
	}
	if err != nil {
		return err
	}

	c.Say("Trace records %s in every repository that you work in, privately: git sees no file, and nothing is sent.", titles(agents))
	for _, path := range plan.Changed() {
		c.Say("Wrote %s", path)
	}
	c.Say("A repository's own config wins. To leave one out, run trace init --global --leave-out FOLDER.")
	problems := checkTools(c)
	for _, provider := range agents {
		problems = append(problems, diagnoseUser(c, provider)...)
	}
	warn(c, problems)
	return nil
}

func diagnoseUser(c console.Console, provider agent.Provider) []agent.Problem {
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
	return diagnoseUser(c, provider)
}

// uninstallGlobal is `trace uninstall --global`.
func uninstallGlobal(c console.Console, ask *questions) error {
	user, err := install.User(c.Env)
	if user.Dir == "" {
		return err // A config that does not parse can still be removed.
	}
	plan, err := install.PlanUserRemoval(user, registry.All())
	if err != nil {
		return err
	}
	if len(plan.Changed()) == 0 {
		c.Say("There is no global set-up.")
		return nil
	}
	list(c, "This restores or deletes:", plan.Changed())
	c.Say("Teammates are not affected. Each repository keeps what was recorded in it, and its git hooks, which then do nothing: trace uninstall there removes them.")
	if ask.possible() && !ask.confirms("Remove the global set-up?") {
		return errNothingChanged
	}
	err = plan.Apply()
	if err != nil {
		return err
	}
	c.Say("Trace now records only the repositories that have a set-up of their own.")
	return install.RemoveUserState(user)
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
	return inOrder(slices.Concat(install.Installed(w, registry.All()), install.InstalledForUser(w.Env, registry.All())))
}

// inOrder lists each agent once, in the registry's order.
func inOrder(providers []agent.Provider) []agent.Provider {
	return slices.DeleteFunc(registry.All(), func(known agent.Provider) bool {
		return !slices.ContainsFunc(providers, func(p agent.Provider) bool { return p.Info().Name == known.Info().Name })
	})
}

func titles(agents []agent.Provider) string {
	return cmp.Or(install.Titles(agents), "the agents that report through trace-hook event")
}

func warn(c console.Console, problems []agent.Problem) {
	for _, problem := range problems {
		c.Say("Warning: %s %s", problem.Cause, problem.Fix)
	}
}
