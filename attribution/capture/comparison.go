package capture

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/trace/trace/attribution/capture/internal/worktree"
	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/attribution/internal/runs"
	"github.com/trace/trace/tracecore/journal"
)

const (
	// maxHookDelay is how late a closing hook may start. The command's start, worked out from its duration, is late by as much.
	maxHookDelay = 10 * time.Second
	// maxClockSkew is how far the times of files may be off, and still be compared with ours.
	maxClockSkew = 2 * time.Second
)

// progress is what is known of how far a call has come.
type progress struct {
	// began is when it started to run. It is zero where the agent does not tell.
	began time.Time
	// open is set unless its closing hook has said that it is over.
	open bool
	// refused is set when the transcript says that it never ran.
	refused bool
}

// comparison is the search for what one call has changed.
type comparison struct {
	*observer
	progress
	call    *openCall
	changes []opencall.Target
	journey *worktree.Journey
	// untracked and restored hold the files that git does not know, and those that are again as in HEAD.
	untracked, restored map[string]bool
	// compared lists the unnamed files that may have changed, and were looked at.
	compared []string
}

// flush appends what a call has changed so far and no fact holds yet.
func (o *observer) flush(call *openCall, p progress) {
	s := call.site
	state := call.Shell
	c := comparison{observer: o, progress: p, call: call}
	for _, t := range call.Targets {
		c.addNamed(t)
	}
	if state.Compared {
		c.addUnnamed()
	}
	if state.Rest == journal.ClaimTraced && !p.refused {
		c.noteRun()
	}
	if len(c.changes) == 0 {
		return
	}
	fact := journal.Fact{Compared: state.Compared, Open: p.open, Refused: p.refused}
	if state.Compared || len(state.Revs) > 0 || (state.Commits && state.Head != "") {
		fact.Brought = c.brought()
		fact.Made = c.journey.Own
	}
	s.exclusively(func() {
		meanwhile := o.since(s, call.Cursor).byPath(call.Caller)
		for _, t := range c.changes {
			fact.Changes = append(fact.Changes, c.unrecorded(t, meanwhile)...)
		}
		if len(fact.Changes) > 0 {
			fact.Sources = o.allSources(call)
			o.record(s, call.Caller, fact)
		}
	})
}

// noteRun serves the files that git status hides, should they ever be committed.
func (c *comparison) noteRun() {
	call := c.call
	for _, t := range call.Targets {
		c.compared = append(c.compared, t.Path)
	}
	length := c.clock().Sub(call.Opened)
	c.ok(runs.Note(call.site.Workspace, runs.Run{Caller: call.Caller, Root: call.Root, Open: c.open}, length, c.compared))
}

func (c *comparison) addNamed(t opencall.Target) {
	now := c.call.site.read(t.Path)
	stillThere := t.Gone && now.name != ""
	neverMade := now.name == "" && t.From != ""
	unchanged := now.name == t.Before && t.From == ""
	if !stillThere && !neverMade && !unchanged {
		c.add(t, now)
	}
}

func (c *comparison) add(t opencall.Target, now version) {
	switch {
	case t.Claim == journal.ClaimTraced && (c.refused || c.savedAtThePrompt(t.Path)):
		t.Claim = journal.ClaimOnlyTraced
	case t.Claim == journal.ClaimAll && c.refused:
		return
	}
	t.After = c.save(c.call.site, now)
	c.changes = append(c.changes, t)
}

// savedAtThePrompt reports whether a file was last written while the call waited for permission.
// That is all that times decide: they never make a line AI.
func (c *comparison) savedAtThePrompt(rel string) bool {
	opened := c.call.Opened
	if c.began.Sub(opened) <= maxHookDelay {
		return false
	}
	// The call's own file shows what the folder's clock read when the call opened.
	own, err := os.Stat(c.call.file)
	if err != nil || own.ModTime().Sub(opened).Abs() > maxClockSkew {
		return false
	}
	modified := c.call.site.modified(rel)
	return modified.After(opened) && c.began.Sub(modified) > maxHookDelay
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

// unrecorded returns the parts of a change that the call's facts do not hold yet. Where other
// calls recorded the file meanwhile, the call may have written before, between or during them.
func (c *comparison) unrecorded(t opencall.Target, meanwhile map[string][]recorded) []journal.Change {
	s := c.call.site
	change := t.Change
	if source := meanwhile[t.From]; len(source) > 0 && source[len(source)-1].After != "" {
		change.Before = source[len(source)-1].After
	}
	var changes []journal.Change
	for _, other := range meanwhile[t.Path] {
		if !other.known && change.Claim != journal.ClaimNone {
			if s.equalsBlob(other.Before, change.Before) {
				change.Before = other.Before
			}
			changes = append(changes, overtaken(change, other.Change)...)
		}
		change.From = ""
		change.Before = other.After
	}
	if len(meanwhile[t.Path]) > 0 {
		change.After = c.save(s, s.read(t.Path))
	}
	// That an unread file changed is known from its size and time, and needs saying once.
	unreadChange := change.After == journal.Unread && change.Claim == journal.ClaimTraced &&
		!slices.ContainsFunc(meanwhile[t.Path], func(r recorded) bool { return r.known })
	if change.Before != change.After || change.From != "" || unreadChange {
		changes = append(changes, change)
	}
	for i := range changes {
		if t.Whole && change.Claim == journal.ClaimInput {
			changes[i].Replaced = changes[i].Before
		}
	}
	return changes
}

// equalsBlob reports whether saved content is that of a git blob.
func (s *site) equalsBlob(saved, blob journal.Content) bool {
	id, isBlob := blob.Blob()
	return isBlob && blobID(s.load(saved).text, len(id)) == id
}

// overtaken returns what a call may have written up to the end of another call's change.
func overtaken(own, other journal.Change) []journal.Change {
	own.Late = true
	own.From = ""
	own.After = other.Before
	changes := []journal.Change{own}
	if other.Claim != journal.ClaimAll {
		own.Before = other.Before
		own.After = other.After
		changes = append(changes, own)
	}
	return slices.DeleteFunc(changes, func(c journal.Change) bool {
		return c.Before == c.After || c.After == "" || c.After == journal.Unread
	})
}
