// Package wrap is trace run: it records one run of an agent with hooks that exist only for that run.
package wrap

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/publish"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/evidence/controlplane"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// Run is `trace run`.
func Run() console.Command {
	return console.Command{
		Name:    "run",
		Summary: "Record one run of an agent, with no set-up",
		Usage:   "[agent flag] [--local | --project P ...] -- COMMAND...",
		Details: "The agent's configuration is not touched. The session is stored when the command\nexits, with or without a commit, and also outside git. The exit status is the\ncommand's; if that is 0 and the evidence could not be stored or uploaded, it is 1.",
		Example: `trace run -- claude -p "add a test for the parser"`,
		Define: func(flags *pflag.FlagSet) console.Action {
			flags.SetInterspersed(false)
			chosen := registry.Flags(flags, "the command is")
			var target config.Config
			local := flags.Bool("local", false, "keep the evidence on this machine (the default)")
			flags.StringVar(&target.Project, "project", "", "upload to this Chainloop `project`, if the command succeeds")
			flags.StringVar(&target.Organization, "org", "", "the Chainloop `organization`")
			flags.StringVar(&target.Workflow, "workflow", "", "the Chainloop `workflow` (default ai-coding-session)")
			flags.StringVar(&target.Contract, "contract", "", "the `contract` for a new Chainloop workflow")
			flags.StringVar(&target.ProjectVersion, "version", "", "the Chainloop project `version`")
			return func(ctx context.Context, c console.Console, args []string) error {
				switch {
				case len(args) == 0:
					return console.Usagef("give the agent's command after --")
				case *local && target.Project != "":
					return console.Usagef("--local and --project exclude each other")
				case target.Project == "" && target != config.Config{}:
					return console.Usagef("the Chainloop flags need --project")
				}
				if err := controlplane.TargetOf(target).Check(); err != nil {
					return console.Usagef("%w", err)
				}
				provider, err := providerOf(chosen(), args[0])
				if err != nil {
					return err
				}
				return run(ctx, c, provider, target, args)
			}
		},
	}
}

func providerOf(chosen []agent.Provider, program string) (agent.Provider, error) {
	if len(chosen) > 1 {
		return nil, console.Usagef("give one agent flag")
	}
	name := strings.TrimSuffix(filepath.Base(program), filepath.Ext(program))
	for _, provider := range registry.All() {
		if slices.Contains(provider.Info().Programs, name) {
			chosen = append(chosen, provider)
		}
	}
	if len(chosen) == 0 {
		return nil, console.Usagef("cannot tell which agent %q is: add its flag, such as --claude", program)
	}
	return chosen[0], nil
}

func run(ctx context.Context, c console.Console, provider agent.Provider, target config.Config, args []string) error {
	w, err := c.WorkspaceOrFolder(ctx)
	if err != nil {
		return err
	}
	tool, err := c.Sibling(console.HookTool)
	if err != nil {
		return err
	}
	dir, err := runFolder(w, c.Now())
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	wrapped, err := recording.StartRun(dir, w, destination(w, target))
	if err != nil {
		return err
	}
	if w.InGit() {
		if err := attribution.Begin(ctx, w); err != nil {
			return err
		}
	}
	name := provider.Info().Name
	launch, err := provider.Launch(agent.LaunchRequest{
		Options: agent.Options{Lessons: w.Config.Lessons}, Args: args, Dir: c.Dir, Scratch: filepath.Join(dir, "agent"),
		Env: c.Env.With(recording.RunVariable + "=" + name), Hook: []string{tool, name, "--run", dir},
	})
	if err != nil {
		return err
	}
	if launch.Caveat != "" {
		c.Say("Trace: %s", launch.Caveat)
	}
	status, err := supervise(c, launch)
	if err != nil {
		return err
	}
	err = store(ctx, c, w, wrapped, target, status == 0)
	if status != 0 {
		return console.Exit(status)
	}
	return err
}

// runFolder makes the run's private folder, and clears away those that a kill left behind.
func runFolder(w workspace.Workspace, now time.Time) (string, error) {
	parent := w.ClonePath("runs")
	if err := os.MkdirAll(parent, files.PrivateDir); err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > collect.Retention {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return "", err
	}
	return dir, os.Mkdir(filepath.Join(dir, "agent"), files.PrivateDir)
}

func destination(w workspace.Workspace, target config.Config) string {
	if target.Project != "" {
		return fmt.Sprintf("When the command succeeds, redacted evidence is uploaded to the Chainloop project %q.", target.Project)
	}
	return "When the command exits, redacted evidence is stored in " + w.EvidenceRoot() + "."
}

func store(ctx context.Context, c console.Console, w workspace.Workspace, wrapped recording.Run, target config.Config, succeeded bool) error {
	job := &publish.Job{Console: c, Workspace: w}
	ids, err := wrapped.Sessions()
	job.Warn(err)
	if len(ids) == 0 {
		c.Say("Trace: no hook saw a session, so nothing was stored.")
		return nil
	}
	for _, id := range ids {
		job.Warn(recording.End(ctx, c, w, id))
	}
	if w.InGit() {
		job.Warn(attribution.RecordMissed(ctx, w))
	}
	for _, id := range ids {
		job.Store(ctx, id, "", target.Project == "")
	}
	if target.Project != "" && succeeded {
		job.Upload(ctx, target)
	}
	job.Warn(recording.Prune(ctx, w, c.Now()))
	return job.Result()
}
