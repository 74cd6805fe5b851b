package capture

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/trace/trace/attribution/capture/internal/shell"
	"github.com/trace/trace/attribution/capture/internal/worktree"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

// A hook starts some time after its command ends, so the start that we work
// out from the duration is late by that much.
const (
	likelyLag = 400 * time.Millisecond
	worstLag  = time.Second
	// fileClockLag is how far a file's time can trail the clock.
	fileClockLag = 20 * time.Millisecond
	// quickEdit is the time within which a command that edits and then tests has edited.
	quickEdit = 2 * time.Second
)

func (o *observer) afterShellCall() {
	event := o.event.Call
	var began time.Time
	if event.Duration > 0 {
		began = o.now.Add(-event.Duration)
	}
	for _, call := range o.closingCalls() {
		if call.Shell == nil {
			o.remove(call.file)
			continue
		}
		o.reach(call.site)
		o.flush(call, began, !event.Background)
		o.reportGit(call)
		for _, root := range slices.Sorted(maps.Keys(call.Shell.Clones)) {
			if clone := o.cloneCall(call, root); clone != nil {
				o.reach(clone.site)
				o.flush(clone, began, !event.Background)
				o.reportGit(clone)
			}
		}
		if goesOn := event.Background || call.Shell.Detaches; goesOn && !call.Lapsed && len(call.Targets)+len(call.Elsewhere) > 0 {
			call.Running = true
			call.Shell = &shellState{Command: call.Shell.Command, Rest: call.Shell.Rest, Revs: call.Shell.Revs, Brought: call.Shell.Brought, Head: call.Shell.Head}
			o.ok(workspace.WriteJSON(call.file, call))
		} else {
			o.remove(call.file)
		}
	}
}

// closingCalls finds the open calls of the event: through home, or else through the command.
func (o *observer) closingCalls() (calls []*openCall) {
	add := func(s *site) {
		if !slices.ContainsFunc(calls, func(c *openCall) bool { return c.site == s }) {
			if call := o.openAt(s, o.event.Session, o.event.Call.ID); call != nil {
				calls = append(calls, call)
			}
		}
	}
	add(o.home)
	if len(calls) > 0 {
		for _, root := range calls[0].Elsewhere {
			add(o.siteOf(root))
		}
		return calls
	}
	for _, step := range o.script().Steps {
		if step.Kind != shell.Visit {
			add(o.siteOf(step.Dir))
		}
		for _, path := range append(step.Sources, step.Path) {
			if path != "" {
				add(o.siteOf(files.Resolve(path)))
			}
		}
	}
	return calls
}

// cloneCall stands for a call in a checkout that it made: that began clean, at its first HEAD.
func (o *observer) cloneCall(call *openCall, root string) *openCall {
	s := o.siteOf(root)
	if s == nil || s.Root != root {
		return nil
	}
	clone := &openCall{caller: call.caller, Root: root, Opened: call.Opened, Lapsed: call.Lapsed, Shell: &shellState{}, site: s}
	if s.Dir == call.site.Dir {
		clone.Cursor = call.Cursor
	}
	if claim := call.Shell.Clones[root]; claim != "" {
		head, err := worktree.FirstHead(o.ctx, s.Git())
		// Without a reflog the start is not known, and all that git put there would look new.
		known := o.ok(err) && head != ""
		clone.Shell = &shellState{Rest: claim, Compared: known, Head: head, Tracking: known && o.info.SkipsGitHooks}
	}
	return clone
}

// flush appends what a shell call has changed so far and no fact holds yet.
// It claims unnamed files only with compare, which needs proof that the call ran until now.
func (o *observer) flush(call *openCall, began time.Time, compare bool) {
	s := call.site
	state := call.Shell
	c := comparison{observer: o, call: call, began: began}
	for _, t := range call.Targets {
		c.addNamed(t)
	}
	compare = compare && state.Compared
	if compare {
		c.addUnnamed()
	}
	if len(c.changes) == 0 {
		return
	}
	fact := journal.Fact{Compared: compare}
	if compare || len(state.Revs) > 0 || (state.Commits && state.Head != "") {
		fact.Brought = c.brought()
		fact.Made = c.journey.Own
	}
	if compare {
		fact.AtHand = c.atHand(fact.Brought)
	}
	s.exclusively(func() {
		meanwhile := o.since(s, call.Cursor)
		for _, t := range c.changes {
			if change, ok := c.unrecorded(t, meanwhile); ok {
				fact.Changes = append(fact.Changes, change)
			}
		}
		if len(fact.Changes) > 0 {
			o.record(s, call.caller, fact)
		}
	})
}

// comparison is the search for what one shell call has changed.
type comparison struct {
	*observer
	call    *openCall
	began   time.Time // zero where the agent does not tell
	changes []target
	journey *worktree.Journey
}

func (c *comparison) addNamed(t target) {
	s := c.call.site
	now := s.read(t.Path)
	if (t.Gone && now.name != "") || (now.name == "" && t.From != "") || (now.name == t.Before && t.From == "") {
		return
	}
	modified := s.modified(t.Path)
	if c.call.Shell.Rest == journal.ClaimDoubt && t.Claim == journal.ClaimAll && !c.began.IsZero() && modified.Sub(c.began) > quickEdit {
		t.Claim = journal.ClaimDoubt
	}
	c.add(t, now, modified)
}

// add weighs a change by the time at which its file was last written.
func (c *comparison) add(t target, now version, modified time.Time) {
	if modified.Nanosecond() == 0 {
		modified = modified.Add(2 * time.Second) // Some file systems count in seconds.
	}
	early := time.Duration(0)
	if !c.began.IsZero() {
		early = c.began.Sub(modified)
	}
	authored := t.Claim == journal.ClaimAll || t.Claim == journal.ClaimInput
	switch {
	case modified.Before(c.call.Opened.Add(-fileClockLag)):
		if authored {
			t.Claim = journal.ClaimNone // It was moved, unpacked or ignored until now.
		}
	case early > worstLag && t.Claim != journal.ClaimNone:
		return // The person saved it while the call waited for permission.
	case t.Claim == journal.ClaimAll && (early > likelyLag || c.call.Lapsed || c.mayHoldASave(t, now, modified)):
		t.Claim = journal.ClaimDoubt
	}
	t.After = c.save(c.call.site, now)
	c.changes = append(c.changes, t)
}

// modified returns when a file was written. Its folder tells when it was deleted.
func (s *site) modified(rel string) time.Time {
	for path := s.path(rel); ; path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil {
			return info.ModTime()
		}
		if path == filepath.Dir(path) {
			return time.Time{}
		}
	}
}

// unrecorded narrows a change to the part that came after the facts of the meantime.
func (c *comparison) unrecorded(t target, meanwhile ledger) (journal.Change, bool) {
	s := c.call.site
	change := t.Change
	if last, _, ok := meanwhile.last(t.Path); ok {
		change.From = ""
		change.Before = last.After
		change.After = c.save(s, s.read(t.Path))
		if t.From != "" && !t.Whole && change.Claim == journal.ClaimAll && !meanwhile.has(c.call.Session, c.call.Call) {
			change.Claim = journal.ClaimDoubt // Its origin no longer fits into the change.
		}
	} else if last, _, ok := meanwhile.last(t.From); ok && last.After != "" {
		change.Before = last.After
	}
	if t.Whole && change.Claim == journal.ClaimInput {
		change.Replaced = change.Before
	}
	return change, change.Before != change.After || change.From != ""
}

func (o *observer) reportGit(call *openCall) {
	activity := GitActivity{Workspace: call.site.Workspace}
	state := call.Shell
	runner := call.site.Git()
	if state.Tracking {
		head, err := worktree.Resolve(o.ctx, runner, []string{"HEAD"})
		o.ok(err)
		journey, err := worktree.Travel(o.ctx, runner, state.Head, head[0])
		o.ok(err)
		activity.Commits = journey.Made
		if o.event.Call.Failed {
			state.Pushes = nil
		}
		updates, err := worktree.Pushed(o.ctx, runner, state.Refs, state.Pushes)
		o.ok(err)
		for _, remote := range slices.Sorted(maps.Keys(updates)) {
			activity.Pushes = append(activity.Pushes, Push{Remote: remote, Updates: updates[remote]})
		}
	}
	if len(activity.Commits)+len(activity.Pushes) > 0 {
		o.outcome.Git = append(o.outcome.Git, activity)
	}
}
