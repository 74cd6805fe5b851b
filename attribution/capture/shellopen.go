package capture

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution/capture/internal/plan"
	"github.com/trace/trace/attribution/capture/internal/shell"
	"github.com/trace/trace/attribution/capture/internal/worktree"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/journal"
)

// Past these limits, the files of one comparison are unread.
const (
	maxSavedFiles = 2000
	maxSavedBytes = 64 << 20
)

func (o *observer) script() shell.Script {
	call := o.event.Call
	dir := cmp.Or(call.Dir, o.event.Cwd, o.event.Home)
	if tool := strings.ToLower(call.Tool); strings.Contains(tool, "powershell") || strings.Contains(tool, "pwsh") {
		return shell.Script{Steps: []shell.Step{{Kind: shell.Opaque, Dir: dir}}}
	}
	var userHome string
	if s := cmp.Or(o.home, o.siteOf(dir)); s != nil {
		userHome = s.Env.Home()
	}
	return shell.Parse(call.Command, dir, userHome)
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
	for _, t := range targets {
		calls.addTarget(t)
	}
	if len(calls.clones) > 0 && o.home != nil {
		calls.state(o.home).Clones = calls.clones
	}
	for _, call := range calls.calls {
		call.Shell.Detaches = script.Detaches
		o.snapshot(call)
	}
	// A command that only lets git bring things in claims nothing.
	calls.calls = slices.DeleteFunc(calls.calls, func(c *openCall) bool { return !c.writes() && !c.runsGitHooks() && len(c.Shell.Clones) == 0 })
	calls.store()
}

func (c *openCall) writes() bool { return len(c.Targets) > 0 || c.Shell.Rest != "" }

// runsGitHooks reports whether a git hook can be running on behalf of the call.
func (c *openCall) runsGitHooks() bool {
	return c.Shell != nil && (c.Shell.Commits || len(c.Shell.Pushes) > 0 || c.Shell.Rest == journal.ClaimAll || c.Shell.Rest == journal.ClaimDoubt)
}

func (o *shellOpening) state(s *site) *shellState {
	call := o.at(s)
	if call.Shell == nil {
		call.Shell = &shellState{}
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
	if a == "" || b == "" || a == b {
		return cmp.Or(a, b)
	}
	return journal.ClaimDoubt
}

func unnamedClaim(kind shell.Kind) journal.Claim {
	switch kind {
	case shell.Opaque:
		return journal.ClaimAll
	case shell.Runner, shell.Import:
		return journal.ClaimDoubt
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
	if step.Kind == shell.Import && len(step.Sources) == 1 && o.wroteWhole(step.Sources[0]) {
		step.Kind = shell.Opaque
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
	case shell.Push:
		state.Pushes = append(state.Pushes, step.Args)
	}
}

// wroteWhole reports whether a file is as the session lately made it, from nothing but its own text.
func (o *observer) wroteWhole(path string) bool {
	s, rel := o.locate(files.Resolve(path))
	if s == nil {
		return false
	}
	last, fact, _ := o.recent(s, o.now.Add(-time.Hour)).last(rel)
	authored := (last.Claim == journal.ClaimInput && last.Wrote == last.After) || (last.Claim == journal.ClaimAll && fact.Tool != o.event.Call.Tool)
	return authored && fact.Session == o.event.Session && last.Before == "" && last.After == s.read(rel).name
}

func (o *shellOpening) addTarget(t plan.Target) {
	if o.inClone(t.Path, cloneClaim(t)) {
		return
	}
	s, path := o.locate(t.Path)
	if s == nil {
		return
	}
	o.reach(s)
	rest := o.state(s).Rest
	call := o.at(s)
	named := target{Change: journal.Change{Path: path, Claim: t.Claim}, Gone: t.Gone, Whole: t.Fresh}
	if t.From != "" {
		if from, source := o.locate(t.From); from == s {
			named.From = source
		} else if !t.Fresh {
			named.Claim = journal.ClaimDoubt
		}
	}
	// Another step may write to it too. A runner's doubt covers only what the command did not write itself.
	if !t.Gone && (rest == journal.ClaimAll || (rest == journal.ClaimDoubt && named.Claim == journal.ClaimNone)) {
		if carried := named.Claim == journal.ClaimNone && named.From == ""; carried {
			rest = journal.ClaimDoubt
		}
		named.Claim = plan.Stronger(named.Claim, rest)
	}
	if named.Claim == journal.ClaimInput {
		named.Wrote = o.save(s, versionOf([]byte(t.Wrote)))
	}
	named.Before = o.save(s, s.read(cmp.Or(named.From, path)))
	call.Targets = append(call.Targets, named)
}

// cloneClaim is the claim in a checkout whose files cannot be looked at yet.
func cloneClaim(t plan.Target) journal.Claim {
	if (t.From != "" && !t.Fresh) || t.Claim == journal.ClaimDoubt || t.Claim == journal.ClaimNone {
		return journal.ClaimDoubt
	}
	return journal.ClaimAll
}

// snapshot asks git for what the close of the call will need, and no more.
func (o *observer) snapshot(call *openCall) {
	s := call.site
	state := call.Shell
	if state.Sweeps {
		state.Rest = cmp.Or(state.Rest, journal.ClaimNone)
	}
	if state.Rest != "" && !o.event.Call.Background {
		o.saveDirty(call)
	}
	if call.writes() {
		state.Command = o.event.Call.Command
	} else {
		state.Revs = nil
	}
	state.Tracking = o.info.SkipsGitHooks && call.runsGitHooks()
	if len(state.Revs) > 0 || ((state.Tracking || (state.Commits && call.writes())) && !state.Compared) {
		ids, err := worktree.Resolve(o.ctx, s.Git(), append([]string{"HEAD"}, state.Revs...))
		o.ok(err)
		state.Head = ids[0]
		state.Brought = ids[1:]
	}
	if state.Tracking {
		var err error
		state.Refs, err = worktree.ReadRefs(o.ctx, s.Git())
		state.Tracking = o.ok(err)
	}
}

func (o *observer) saveDirty(call *openCall) {
	s := call.site
	state := call.Shell
	head, dirty, err := worktree.Status(o.ctx, s.Git())
	if !o.ok(err) {
		return
	}
	state.Compared = true
	state.Head = head
	state.Dirty = make(map[string]dirtyFile, len(dirty))
	state.Stashes = worktree.Stashes(o.ctx, s.Checkout, s.Git())
	var spent budget
	for _, entry := range dirty {
		if s.records(entry.Path) {
			file := s.stat(entry.Path)
			file.Content = o.save(s, spent.read(s, entry.Path))
			state.Dirty[entry.Path] = file
		}
	}
}

func (s *site) stat(rel string) dirtyFile {
	info, err := os.Lstat(filepath.Join(s.Root, rel))
	if err != nil {
		return dirtyFile{}
	}
	return dirtyFile{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

// budget caps what one comparison reads and saves.
type budget struct {
	files, bytes int
}

func (b *budget) read(s *site, rel string) version {
	if b.files >= maxSavedFiles || b.bytes >= maxSavedBytes {
		return version{name: journal.Unread}
	}
	v := s.read(rel)
	b.files++
	b.bytes += len(v.text)
	return v
}
