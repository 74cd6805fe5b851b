package setup

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/checkup"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/evidence/controlplane"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// Init is `trace init`.
func Init() console.Command {
	return console.Command{
		Name:    "init",
		Summary: "Start recording agent sessions in this repository",
		Usage:   "[agent flags] [--private | --global] [--local | --project P] [flags]",
		Details: "With no agent flag, it sets up the agents that it finds. A later init keeps\nwhat it is not told to change.",
		Example: "trace init --claude --share attribution",
		Define: func(flags *pflag.FlagSet) console.Action {
			chosen := registry.Flags(flags, "set up")
			o := defineOptions(flags)
			return func(ctx context.Context, c console.Console, args []string) error {
				if err := console.NoArguments(args); err != nil {
					return err
				}
				if o.global {
					return initGlobal(c, o, chosen())
				}
				return initialize(ctx, c, o, chosen())
			}
		},
	}
}

// initialize checks everything that can be refused before it writes anything.
func initialize(ctx context.Context, c console.Console, o *options, chosen []agent.Provider) error {
	inForce, err := c.Workspace(ctx)
	if err != nil {
		return err
	}
	before, wasPrivate, err := workspaceToSetUp(ctx, inForce, o)
	if err != nil {
		return err
	}
	settings, err := o.settings(before.Config)
	if err != nil {
		return err
	}
	agents, err := agentsToSetUp(before, o, chosen, slices.Concat(install.Installed(before, registry.All()), wasPrivate))
	if err != nil {
		return err
	}
	agents, agentFiles, err := settingsToInstall(ctx, c, before, o, agents, chosen)
	if err != nil {
		return err
	}
	tool, err := c.Sibling(console.HookTool)
	if err != nil {
		return err
	}
	signKey, err := checkup.UsableKey(c, o.signKey)
	if err != nil {
		return err
	}
	plan := install.NewPlan(before)
	if err := errors.Join(plan.SetConfig(settings), plan.AddSettings(agentFiles)); err != nil {
		return err
	}
	hooks, hookless, err := planGitHooks(ctx, before, plan)
	if err != nil {
		return err
	}
	if !before.Config.Enabled() {
		before = install.LastUsed(before)
	}
	if o.tracePath != "" {
		if err := before.AllowTracePath(ctx, o.tracePath); err != nil {
			return err
		}
	}

	// What is uncommitted now has no owner, so this comes before our own files.
	if err := attribution.Begin(ctx, before); err != nil {
		return err
	}
	if err := errors.Join(plan.Apply(), before.SetStopped(false), saveClone(before, o, signKey)); err != nil {
		return err
	}
	var changedHooks []string
	if !hookless {
		changedHooks, err = hooks.Install(ctx, tool)
	}
	if err != nil {
		return err
	}
	after, err := c.Workspace(ctx)
	if err == nil {
		err = install.MoveState(before, after)
	}
	if err == nil && !inForce.Config.Enabled() {
		err = recording.TakeUp(ctx, after, c.Now())
	}
	if err == nil && o.local {
		err = controlplane.Discard(after)
	}
	if err != nil {
		return err
	}
	written := plan.Changed()
	if len(changedHooks) > 0 {
		written = append(written, hooks.Paths()...)
	}
	reportInit(ctx, c, before, after, agents, written, changedHooks)
	return nil
}

// planGitHooks reports a personal set-up that has no folder for them as hookless.
func planGitHooks(ctx context.Context, w workspace.Workspace, plan *install.Plan) (hooks install.GitHooks, hookless bool, err error) {
	hooks, err = install.FindGitHooks(ctx, w)
	if errors.Is(err, install.ErrSharedHooks) {
		return hooks, true, nil
	}
	if err == nil && !w.SetUp.Personal() {
		err = plan.KeepLineEnds(hooks)
	}
	return hooks, false, err
}

func agentsToSetUp(w workspace.Workspace, o *options, chosen, installed []agent.Provider) ([]agent.Provider, error) {
	if o.event {
		return registry.InOrder(slices.Concat(chosen, installed)), nil
	}
	if len(chosen)+len(installed) == 0 {
		chosen = install.Found(w, registry.All())
	}
	agents := registry.InOrder(slices.Concat(chosen, installed))
	var flags []string
	for _, provider := range registry.All() {
		flags = append(flags, "--"+provider.Info().Flag)
	}
	// A repository that is set up without one takes events.
	if len(agents) == 0 && !w.Config.Enabled() {
		return nil, errors.New("found no coding agent on this machine: name yours with " + strings.Join(flags, ", ") + ", or use --event for any other")
	}
	return agents, nil
}

func saveClone(w workspace.Workspace, o *options, signKey string) error {
	current, err := w.Clone()
	if err != nil {
		return err
	}
	clone := current
	if o.given("sign-key") {
		clone.SignKey = signKey
	}
	if o.given("share") {
		clone.ShareEvidence = config.Share(o.share) == config.ShareEvidence
		clone.ShareConversation = o.share == install.ShareConversation
	}
	if o.given("retention-days") {
		clone.RetentionDays = o.retentionDays
	}
	if o.given("share-remote") {
		clone.ShareRemote = o.shareRemote
	}
	if o.given("trust-allowlists") {
		clone.TrustAllowlists = o.trustAllowlists
	}
	if clone == current {
		return nil
	}
	return w.SaveClone(clone)
}

func reportInit(ctx context.Context, c console.Console, before, after workspace.Workspace, agents []agent.Provider, written, hooks []string) {
	c.Say("Trace records %s in this repository.", titles(agents))
	if after.SetUp == workspace.Private {
		c.Say("The set-up is private: git sees no file of it. trace init --private=false makes it the repository's.")
		warn(c, checkup.GitHooks(ctx, after))
	}
	c.Say("%s", install.Destination(after))
	if clone, err := after.Clone(); err == nil {
		if clone.SignKey != "" {
			c.Say("Each push is signed with %s.", clone.SignKey)
		}
	}
	if after.Config.Lessons {
		c.Say("Lessons are on: see trace lessons --help.")
	}
	if before.Config.Enabled() && before.Config.Storage != after.Config.Storage {
		c.Say("The storage mode changed from %s to %s, for everyone who pulls the config.", before.Config.Storage, after.Config.Storage)
	}
	if len(hooks) > 0 {
		c.Say("Installed the git hooks %s.", strings.Join(hooks, ", "))
	}
	if names := uncommitted(ctx, after, written, "--modified", "--others"); len(names) > 0 {
		c.Say("Commit these, so that teammates are recorded too: %s", strings.Join(names, " "))
	}
	if names := uncommitted(ctx, after, sharedFiles(after, agents), "--ignored", "--others"); len(names) > 0 && !after.SetUp.Personal() {
		c.Say("Git ignores these, so teammates are recorded only if you commit them with git add -f: %s", strings.Join(names, " "))
	}
	if !before.Config.Enabled() {
		c.Say("To let an agent ask why code is as it is, add trace mcp to its MCP servers: see trace mcp --help.")
	}
	for _, provider := range agents {
		if hint := provider.Info().TrustHint; hint != "" {
			c.Say("%s: %s", provider.Info().Title, hint)
		}
	}
	warn(c, slices.Concat(checkup.Tools(c), checkup.Readable(after, agents...), checkup.TraceDir(after), checkup.Consent(after), checkup.ControlPlane(ctx, after)))
}

func sharedFiles(w workspace.Workspace, agents []agent.Provider) []string {
	shared := []string{w.Config.File}
	for _, file := range install.SettingsOf(agents, agent.Options{}) {
		if !file.Personal {
			shared = append(shared, filepath.Join(w.Root, file.Path))
		}
	}
	return shared
}

// uncommitted lists the paths that git ls-files selects with the flags. It serves a message, so a failure lists none.
func uncommitted(ctx context.Context, w workspace.Workspace, paths []string, flags ...string) []string {
	var names []string
	for _, path := range paths {
		if name, inside := files.Within(w.Root, files.Resolve(path)); inside && !strings.HasPrefix(name, ".git/") {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	listed, _ := w.Git().Output(ctx, slices.Concat([]string{"--literal-pathspecs", "ls-files", "-z", "--exclude-standard"}, flags, []string{"--"}, names)...)
	return strings.FieldsFunc(string(listed), func(r rune) bool { return r == 0 })
}
