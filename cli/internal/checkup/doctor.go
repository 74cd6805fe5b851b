// Package checkup tells how the recording in a repository is doing.
package checkup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/faultlog"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/prices"
	"github.com/trace/trace/tracecore/workspace"
)

// Doctor is `trace doctor`.
func Doctor() console.Command {
	return console.Command{
		Name:    "doctor",
		Summary: "Find out why sessions would not be recorded",
		Details: "Run it in the folder where you start your agent. It exits with 1 if it finds a problem.",
		Example: "trace doctor",
		Define:  func(*pflag.FlagSet) console.Action { return doctor },
	}
}

type check struct {
	name     string
	problems []agent.Problem
}

func doctor(ctx context.Context, c console.Console, args []string) error {
	if err := console.NoArguments(args); err != nil {
		return err
	}
	w, err := c.Workspace(ctx)
	if err != nil {
		return err
	}
	checks := []check{{"config", problem("This repository has not opted in.", "Run trace init.")}}
	if w.SetUp == workspace.Stopped || w.SetUp == workspace.LeftOut {
		checks = []check{{"set-up", problem("Recording is "+describeSetUp(w)+".", "To record here, run trace init, or trace init --private.")}}
	}
	if w.Config.Enabled() {
		checks = slices.Concat([]check{
			{"set-up: " + describeSetUp(w), nil},
			{"tools", slices.Concat(Tools(c), checkGit(ctx, w), checkOff(w))},
			{"trace directory", TraceDir(w)},
			{"git hooks", slices.Concat(GitHooks(ctx, w), checkJujutsu(w))},
		}, checkAgents(ctx, c, w), []check{
			{"evidence", slices.Concat(checkPrices(c), checkRedaction(w), checkSigning(c, w), Consent(w), checkRefusal(ctx, w), ControlPlane(ctx, w))},
			{"gate", slices.Concat(checkGate(ctx, w, c.Now()), checkSigners(w))},
			{"hook failures", checkFaults(w, c.Now())},
		})
	}
	healthy := true
	for _, check := range checks {
		if len(check.problems) == 0 {
			c.Print("ok       %s", check.name)
		}
		for _, p := range check.problems {
			label := "note"
			if !p.Advisory {
				label = "PROBLEM"
				healthy = false
			}
			c.Print("%-8s %s: %s\n         %s", label, check.name, p.Cause, p.Fix)
		}
	}
	if !healthy {
		return console.Exit(1)
	}
	return nil
}

func problem(cause, fix string) []agent.Problem { return []agent.Problem{{Cause: cause, Fix: fix}} }

func note(cause, fix string) []agent.Problem {
	return []agent.Problem{{Cause: cause, Fix: fix, Advisory: true}}
}

// Tools finds what keeps the hooks from starting our programs.
func Tools(c console.Console) []agent.Problem {
	if _, err := c.Env.LookPath(console.HookTool); err != nil {
		return problem("trace-hook is not on PATH, so the agents' hooks do nothing.", "Add the folder of the Trace tools to PATH, then restart the agent.")
	}
	return nil
}

// TraceDir finds what keeps the hooks from writing what they record.
func TraceDir(w workspace.Workspace) []agent.Problem {
	if w.Refused != nil {
		return note(w.Refused.Error()+".", "Until then Trace uses "+w.Dir+".")
	}
	probe := w.Private(fmt.Sprintf("probe-%d", os.Getpid()))
	if err := files.WriteAtomic(probe, []byte("probe"), files.PrivateFile); err != nil {
		return problem(fmt.Sprintf("Cannot write there: %v.", err), "Free some space, or fix the folder's permissions.")
	}
	_ = os.Remove(probe)
	return nil
}

// GitHooks finds what keeps git from running our hooks.
func GitHooks(ctx context.Context, w workspace.Workspace) []agent.Problem {
	const fix = "Run trace init; the next recorded session does the same."
	hooks, err := install.FindGitHooks(ctx, w)
	if errors.Is(err, install.ErrSharedHooks) {
		return note(err.Error()+", so Trace puts no git hooks there.", "Owners are worked out when you read them, and trace sync --resend RANGE stores the evidence of pushed commits.")
	}
	if w.SetUp == workspace.Global && !install.EverInstalled(w) {
		return note("This repository has had no session yet.", "The first one installs them.")
	}
	if err != nil {
		return problem(err.Error()+".", "Without git hooks, commits get no trailer and a push stores no evidence.")
	}
	if missing := hooks.Missing(); len(missing) > 0 {
		return problem(fmt.Sprintf("Trace is missing from %s in %s, or cannot run there.", strings.Join(missing, ", "), hooks.Dir), fix)
	}
	if tool := install.HookTool(w); tool != "" {
		if _, err := exec.LookPath(tool); err != nil {
			return problem("They start "+tool+", which is gone.", fix)
		}
	}
	if hooks.BesideChainloop() {
		return note("Chainloop's own trace hooks run here too, so both tools record each session.", "Keep one of the two, or a session may be stored or uploaded twice.")
	}
	return nil
}

func checkAgents(ctx context.Context, c console.Console, w workspace.Workspace) []check {
	var checks []check
	for _, provider := range registry.All() {
		one := []agent.Provider{provider}
		info := provider.Info()
		fix := "Run trace init --" + info.Flag + "."
		if len(install.InstalledForUser(c.Env, one)) > 0 {
			// The user's own hooks need no trust in the folder, and run in its subfolders.
			checks = append(checks, check{info.Title, checkUserHooks(c, provider)})
			continue
		}
		plan := install.NewPlan(w)
		settings, former := install.Expected(w, provider)
		if w.SetUp == workspace.Private {
			// An agent that init would refuse has no hooks.
			settings, _ = install.SettingsIn(ctx, w, provider, agent.Options{Lessons: w.Config.Lessons})
		}
		err := plan.AddSettings(settings)
		// A file that is too large to read may well hold our hooks.
		if len(install.Installed(w, one)) == 0 && !errors.Is(err, files.ErrTooLarge) {
			if len(install.Found(w, one)) > 0 {
				checks = append(checks, check{info.Title, note("It is on this machine, but has no hooks in this checkout.", fix)})
			}
			continue
		}
		var problems []agent.Problem
		if err != nil {
			problems = problem(err.Error()+".", "Correct the file.")
		} else if stale := plan.Changed(); len(stale) > 0 {
			problems = problem("Trace's hooks are missing or out of date in "+strings.Join(stale, ", ")+".", fix)
		}
		if len(problems) == 0 {
			problems = Readable(w, provider)
		}
		if former {
			problems = append(problems, formerHooks(fix))
		}
		if diagnoser, ok := provider.(agent.Diagnoser); ok {
			problems = append(problems, diagnoser.Diagnose(ctx, agent.Site{Dir: files.Resolve(c.Dir), Root: w.Root, Primary: w.Primary, Env: c.Env})...)
		}
		checks = append(checks, check{info.Title, problems})
	}
	if len(hooked(w)) == 0 && !hasNeutralSession(w) {
		checks = append(checks, check{"agents", problem("No agent has hooks in this checkout.", "Run trace init here, or check out a branch that has the agents' settings.")})
	}
	return checks
}

// Readable finds the agents' settings files that do not parse.
func Readable(w workspace.Workspace, providers ...agent.Provider) (problems []agent.Problem) {
	for _, provider := range providers {
		problems = append(problems, unreadable(provider, install.Unreadable(w, provider))...)
	}
	return problems
}

func unreadable(provider agent.Provider, paths []string) (problems []agent.Problem) {
	for _, path := range paths {
		problems = append(problems, agent.Problem{
			Cause: fmt.Sprintf("%s cannot parse %s, so it runs none of its hooks.", provider.Info().Title, path),
			Fix:   "Save it as plain JSON, with no comment, trailing comma or byte-order mark.",
		})
	}
	return problems
}

// hasNeutralSession reports whether an agent without hooks of ours has reported here.
func hasNeutralSession(w workspace.Workspace) bool {
	sessions, _ := w.Sessions() // Status names one that does not open.
	return slices.ContainsFunc(sessions, func(session workspace.Session) bool {
		_, err := registry.Find(session.Agent)
		return err != nil
	})
}

func checkPrices(c console.Console) []agent.Problem {
	if _, err := prices.Load(c.Env); err != nil {
		return problem(err.Error()+".", "Correct or delete the file; until then the built-in prices apply.")
	}
	return nil
}

// Consent finds what the config asks for, but this clone has not agreed to.
func Consent(w workspace.Workspace) []agent.Problem {
	_, err := w.Clone()
	switch {
	case err != nil:
		return problem(err.Error()+".", "Delete the file and run trace init again.")
	case w.Config.Share == config.ShareEvidence && !share.Consents(w):
		return note("This repository shares evidence, and you have not agreed to send yours.", "To send your redacted transcripts to the git remote, run trace init --share evidence, or --share conversation to leave out tool results.")
	}
	return nil
}

func checkFaults(w workspace.Workspace, now time.Time) []agent.Problem {
	faults := faultlog.Since(w, now.Add(-faultlog.Recent))
	if len(faults) == 0 {
		return nil
	}
	return problem(describeFaults(faults), "See "+faultlog.Path(w)+", and delete it once the cause is gone.")
}

func describeFaults(faults []faultlog.Fault) string {
	last := faults[len(faults)-1]
	return fmt.Sprintf("%d in the last week; the last, at %s: %s", len(faults), last.Time.Format(time.RFC3339), last.Message)
}
