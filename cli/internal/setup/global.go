package setup

import (
	"cmp"
	"errors"

	"github.com/trace/trace/cli/internal/checkup"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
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
	err = errors.Join(plan.BeginTerm(c.Now()), plan.LeaveOut(leftOut), plan.SetConfig(settings), plan.AddUserSettings(agents, o.agentOptions(user.Config)))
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
	problems := checkup.Tools(c)
	for _, provider := range agents {
		problems = append(problems, checkup.UserSettings(c, provider)...)
	}
	warn(c, problems)
	return nil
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

func titles(agents []agent.Provider) string {
	return cmp.Or(install.Titles(agents), "the agents that report through trace-hook event")
}

func warn(c console.Console, problems []agent.Problem) {
	for _, problem := range problems {
		c.Say("Warning: %s %s", problem.Cause, problem.Fix)
	}
}
