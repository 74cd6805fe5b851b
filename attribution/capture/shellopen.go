package capture

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/capture/internal/plan"
	"github.com/trace/trace/attribution/capture/internal/shell"
	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/journal"
)

func (o *observer) startDir() string { return cmp.Or(o.event.Call.Dir, o.event.Cwd, o.event.Home) }

func (o *observer) userHome() string {
	if s := cmp.Or(o.home, o.siteOf(o.startDir())); s != nil {
		return s.Env.Home()
	}
	return ""
}

// script returns what the call does. A tool whose input is no POSIX command may write anything.
func (o *observer) script() shell.Script {
	call := o.event.Call
	tool := strings.ToLower(call.Tool)
	if call.Kind == agent.ShellCall && !strings.Contains(tool, "powershell") && !strings.Contains(tool, "pwsh") {
		return shell.Parse(call.Command, o.startDir(), o.userHome())
	}
	return shell.Script{Steps: []shell.Step{{Kind: shell.Opaque, Dir: o.startDir()}}}
}

// shellOpening sorts the effects of one command by site.
type shellOpening struct {
	opening
	clones map[string]journal.Claim
}

func (o *observer) beforeShellCall() {
	script := o.script()
	if len(script.Steps) == 0 {
		return
	}
	calls := shellOpening{opening: opening{observer: o}, clones: map[string]journal.Claim{}}
	targets, steps := plan.Targets(script.Steps)
	for _, step := range steps {
		calls.addStep(step)
	}
	mayWriteAnything := slices.ContainsFunc(steps, func(step shell.Step) bool { return step.Kind == shell.Opaque })
	var m material
	if mayWriteAnything {
		m = o.material(script.Steps)
		calls.watchNeighbours(m)
	}
	for _, t := range targets {
		calls.addTarget(t)
	}
	if len(calls.clones) > 0 && o.home != nil {
		calls.state(o.home).Clones = calls.clones
	}
	if !mayWriteAnything && slices.ContainsFunc(calls.calls, (*openCall).traces) {
		m = o.material(script.Steps)
	}
	for _, call := range calls.calls {
		call.Shell.Detaches = script.Detaches
		o.snapshot(call, m)
	}
	// A command that only lets git bring things in claims nothing.
	calls.calls = slices.DeleteFunc(calls.calls, func(c *openCall) bool { return !c.writes() && !c.runsGitHooks() && len(c.Shell.Clones) == 0 })
	calls.store()
}

func (c *openCall) writes() bool { return len(c.Targets) > 0 || c.Shell.Rest != "" }

// traces reports whether the call's lines must be told from others by their text.
func (c *openCall) traces() bool {
	isTraced := func(t opencall.Target) bool { return t.Claim == journal.ClaimTraced }
	return c.Shell.Rest == journal.ClaimTraced || len(c.Shell.Clones) > 0 || slices.ContainsFunc(c.Targets, isTraced)
}

// runsGitHooks reports whether a git hook can be running on behalf of the call.
func (c *openCall) runsGitHooks() bool {
	return c.Shell != nil && (c.Shell.Commits || len(c.Shell.Pushes) > 0 || c.Shell.Rest == journal.ClaimTraced)
}

func (o *shellOpening) state(s *site) *opencall.Shell {
	call := o.at(s)
	if call.Shell == nil {
		call.Shell = &opencall.Shell{}
	}
	return call.Shell
}

// inClone adds a claim to the checkout that the command will make round a path, if there is one.
func (o *shellOpening) inClone(path string, claim journal.Claim) bool {
	for root, old := range o.clones {
		if _, inside := files.Within(root, files.Resolve(path)); inside {
			o.clones[root] = mixed(old, claim)
			return true
		}
	}
	return false
}

// mixed is the claim on unnamed files of two steps: their changes cannot be told apart.
func mixed(a, b journal.Claim) journal.Claim {
	if b == journal.ClaimTraced {
		return b
	}
	return cmp.Or(a, b)
}

func unnamedClaim(kind shell.Kind) journal.Claim {
	switch kind {
	case shell.Opaque:
		return journal.ClaimTraced
	case shell.Carry:
		return journal.ClaimNone
	}
	return ""
}

func (o *shellOpening) addStep(step shell.Step) {
	if step.Kind == shell.Clone {
		// A clone into a folder that holds anything fails.
		if entries, _ := os.ReadDir(step.Dir); len(entries) == 0 {
			o.clones[files.Resolve(step.Dir)] = ""
		}
		return
	}
	if o.inClone(step.Dir, unnamedClaim(step.Kind)) {
		return
	}
	s := o.siteOf(step.Dir)
	if s == nil {
		return
	}
	o.reach(s)
	if step.Kind == shell.Visit || !s.InGit() {
		return
	}
	state := o.state(s)
	state.Rest = mixed(state.Rest, unnamedClaim(step.Kind))
	switch step.Kind {
	case shell.Sweep:
		state.Sweeps = true
	case shell.Bring:
		state.Revs = append(state.Revs, step.Args...)
	case shell.Commit:
		state.Commits = true
	case shell.Fold:
		state.Folds = true
	case shell.Push:
		state.Pushes = append(state.Pushes, step.Args)
	}
}

// watchNeighbours extends a call that may write anything to the other checkouts that it may reach.
func (o *shellOpening) watchNeighbours(m material) {
	start := cmp.Or(o.siteOf(o.startDir()), o.home)
	if start == nil {
		return
	}
	for _, s := range o.neighbours(start, m) {
		o.reach(s)
		o.state(s).Rest = journal.ClaimTraced
	}
}

func (o *shellOpening) addTarget(t plan.Target) {
	if o.inClone(t.Path, journal.ClaimTraced) {
		return
	}
	s, path := o.locate(t.Path)
	if s == nil {
		o.keepDraft(t.Path, t.Wrote)
		return
	}
	o.reach(s)
	rest := o.state(s).Rest
	named := opencall.Target{Change: journal.Change{Path: path, Claim: t.Claim}, Gone: t.Gone, Whole: t.Fresh}
	if t.From != "" {
		if from, source := o.locate(t.From); from == s {
			named.From = source
		} else if !t.Fresh {
			named.Claim = journal.ClaimTraced
		}
	}
	// Another step may write to it too.
	if !t.Gone && rest == journal.ClaimTraced {
		named.Claim = journal.ClaimTraced
	}
	named.Target = named.Claim == journal.ClaimTraced
	if named.Claim == journal.ClaimInput {
		named.Wrote = o.save(s, versionOf([]byte(t.Wrote)))
	}
	named.Before = o.save(s, s.read(cmp.Or(named.From, path)))
	call := o.at(s)
	call.Targets = append(call.Targets, named)
}
