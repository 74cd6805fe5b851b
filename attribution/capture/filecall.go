package capture

import (
	"cmp"
	"slices"
	"time"

	"github.com/trace/trace/attribution/capture/internal/edit"
	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/journal"
)

// echoWindow is how far back a second report of one write is recognised.
const echoWindow = time.Minute

// fileEdit is an edit within one site. Source is Path unless the file moves.
type fileEdit struct {
	agent.FileEdit
	source, path string
}

func (e fileEdit) hasInput() bool { return e.Content != nil || len(e.Replacements) > 0 }

// wasRevised knows the report of an edit whose text the person changed before accepting it.
func (e fileEdit) wasRevised() bool { return !e.hasInput() && !e.Delete && e.MoveTo == "" }

type siteEdits struct {
	site  *site
	edits []fileEdit
}

// place sorts a call's edits by site. A move between two is a deletion in one, and a file of unknown origin in the other.
func (o *observer) place(edits []agent.FileEdit) (placed []siteEdits) {
	add := func(s *site, e fileEdit) {
		if s == nil {
			return
		}
		i := slices.IndexFunc(placed, func(p siteEdits) bool { return p.site == s })
		if i < 0 {
			i = len(placed)
			placed = append(placed, siteEdits{site: s})
			o.reach(s)
		}
		placed[i].edits = append(placed[i].edits, e)
	}
	for _, e := range edits {
		from, source := o.locate(o.resolve(e.Path))
		to := from
		path := source
		if e.MoveTo != "" {
			to, path = o.locate(o.resolve(e.MoveTo))
		}
		if from == to {
			add(to, fileEdit{e, source, path})
		} else {
			add(from, fileEdit{agent.FileEdit{Delete: true}, source, source})
			add(to, fileEdit{agent.FileEdit{}, path, path})
		}
	}
	return placed
}

func (o *observer) beforeFileCall() {
	calls := opening{observer: o}
	for _, p := range o.place(o.event.Call.Edits) {
		call := calls.at(p.site)
		call.Edits = o.event.Call.Edits
		for _, e := range p.edits {
			call.Targets = append(call.Targets, opencall.Target{Change: journal.Change{Path: e.source, Before: o.save(p.site, p.site.read(e.source))}})
		}
	}
	calls.store()
}

func (o *observer) afterFileCall() {
	session := o.event.Session
	call := o.event.Call
	atHome := false
	o.keepDrafts(call)
	for _, p := range o.place(call.Edits) {
		by := o.caller()
		open := o.openAt(p.site, session, call.ID)
		if open != nil && call.Background {
			// The agent reports the call before its edit is on the disk.
			open.Running = true
			o.keep(open)
			o.flushFileCall(open)
			atHome = atHome || p.site == o.home
		} else if open != nil {
			by.Model = cmp.Or(by.Model, open.Model)
			o.closeFileCall(open, by, open.proposed(p.edits), call.Failed)
			o.remove(open.file)
			atHome = atHome || p.site == o.home
		} else if open = o.openOn(p.site, p.edits[0].source); open != nil {
			if call.Echo {
				by = open.Caller
			}
			if !call.Echo && p.edits[0].wasRevised() {
				// It is the same call: an id that is derived from the input has changed with it.
				p.edits = open.proposed(p.edits)
				o.remove(open.file)
			}
			o.closeFileCall(open, by, p.edits, call.Failed)
		} else if !call.Failed {
			o.rebuild(p, by, o.now.Add(-echoWindow))
		}
	}
	if o.home != nil && !atHome {
		o.remove(o.home.stateFile(session, call.ID, opencall.Suffix))
	}
}

func (o *observer) keepDrafts(call agent.Call) {
	for _, e := range call.Edits {
		path := o.resolve(e.Path)
		if s, _ := o.locate(path); s == nil && !call.Failed {
			wrote, _ := edit.Texts(e)
			o.keepDraft(path, wrote)
		}
	}
}

// flushFileCall records the edits of an open call that have reached the disk.
func (o *observer) flushFileCall(call *openCall) {
	for _, p := range o.place(call.Edits) {
		shown := slices.DeleteFunc(p.edits, func(e fileEdit) bool { return p.site != call.site || !call.hasMade(e) })
		if len(shown) > 0 && !o.since(call.site, call.Cursor).hasChanged(call.Caller, shown) {
			o.closeFileCall(call, call.Caller, shown, true)
		}
	}
}

// hasMade reports whether the disk shows an edit that it did not show when the call opened.
func (c *openCall) hasMade(e fileEdit) bool {
	name, _ := c.before(e.source)
	now := c.site.read(e.path)
	before := c.site.load(name)
	if now.name == before.name && e.source == e.path {
		return false
	}
	result, applies := edit.Apply(e.FileEdit, before.text)
	isNew := !e.hasInput() || !edit.Shows(e.FileEdit, before.text) || (applies && result == now.text)
	return isNew && c.site.shows(e, now)
}

// hasChanged reports whether a call's facts hold all of some edits.
func (l ledger) hasChanged(by opencall.Caller, edits []fileEdit) bool {
	changes := l.byPath(by)
	return !slices.ContainsFunc(edits, func(e fileEdit) bool {
		return !slices.ContainsFunc(changes[e.path], func(r recorded) bool { return r.known })
	})
}

// openOn returns the session's newest open file call that names a path.
func (o *observer) openOn(s *site, path string) *openCall {
	for _, call := range slices.Backward(o.openCalls(s.stateFiles(o.event.Session))) {
		if _, named := call.before(path); named && call.site == s && call.Shell == nil && !call.Lapsed {
			return call
		}
	}
	return nil
}

func (c *openCall) before(path string) (journal.Content, bool) {
	for _, t := range c.Targets {
		if t.Path == path {
			return t.Before, true
		}
	}
	return "", false
}

// closeFileCall appends a fact even if nothing changed, to show that a hook saw the call.
func (o *observer) closeFileCall(call *openCall, by opencall.Caller, edits []fileEdit, failed bool) {
	s := call.site
	s.exclusively(func() {
		meanwhile := o.since(s, call.Cursor)
		var changes []journal.Change
		for _, e := range edits {
			now := s.read(e.path)
			base, ok := call.base(e, now, append(slices.Clip(meanwhile), journal.Fact{Changes: changes}))
			if !ok || (failed && !s.shows(e, now)) {
				continue
			}
			changes = join(changes, o.changesOf(s, e, base, now))
		}
		o.record(s, by, journal.Fact{Changes: changes})
	})
}

// proposed returns the edits as the model asked for them. What the person typed
// into one before accepting it is no part of the call, also where the agent does not say so.
func (c *openCall) proposed(edits []fileEdit) []fileEdit {
	if len(edits) != 1 || len(c.Edits) != 1 {
		return edits
	}
	e := edits[0]
	asked := c.Edits[0]
	// An open call is stored as JSON, which has mended any bytes that are not UTF-8.
	differs := e.Content != nil && asked.Content != nil && !slices.Equal([]rune(*e.Content), []rune(*asked.Content))
	if e.wasRevised() || differs {
		e.Content = asked.Content
		e.Replacements = asked.Replacements
	}
	return []fileEdit{e}
}

// base returns the version that an edit was made to.
func (c *openCall) base(e fileEdit, now version, meanwhile ledger) (version, bool) {
	before, named := c.before(e.source)
	last, fact, recorded := meanwhile.last(e.source)
	if recorded {
		before = last.After
		if fact.Session == c.Session && fact.Call == c.Call {
			return now, true // A checkpoint has recorded the edit.
		}
		if fact.Compared && e.source == e.path && e.hasInput() && c.site.madeBy(e, last) {
			// A shell command that ran at the same time took this edit for its own.
			if text, ok := edit.Undo(e.FileEdit, now.text); ok {
				return versionOf([]byte(text)), true
			}
			return c.site.load(last.Before), true
		}
		if before == now.name {
			return now, true
		}
	}
	if e.Original != nil && (*e.Original != "" || before != "") {
		return versionOf([]byte(*e.Original)), true
	}
	return c.site.load(before), named || recorded
}

// madeBy reports whether a change is the one in which an edit's text appeared.
func (s *site) madeBy(e fileEdit, change journal.Change) bool {
	return change.Path == e.path && edit.Shows(e.FileEdit, s.load(change.After).text) && !edit.Shows(e.FileEdit, s.load(change.Before).text)
}

// shows reports whether the disk looks as if the edit was made.
func (s *site) shows(e fileEdit, now version) bool {
	switch {
	case e.Delete:
		return now.name == ""
	case e.source != e.path && s.read(e.source).name != "":
		return false
	}
	return now.name != "" && (e.hasInput() || e.source != e.path) && edit.Shows(e.FileEdit, now.text)
}

// changesOf says what an edit did. Where its input can be replayed on base,
// the result is all that the call claims, whatever else has reached the disk.
func (o *observer) changesOf(s *site, e fileEdit, base, now version) []journal.Change {
	moved := e.source != e.path
	if (moved && (base.name == "" || now.name == "")) || (!moved && base.name == now.name) || (e.Delete && now.name != "") {
		return nil
	}
	change := journal.Change{Path: e.path, Before: o.save(s, base), Claim: journal.ClaimAll}
	text, replayed := edit.Apply(e.FileEdit, base.text)
	switch {
	case e.Delete:
	case !e.hasInput() && moved:
		change.Claim = journal.ClaimNone
	case !e.hasInput(), !base.readable(), !now.readable():
		change.Claim = journal.ClaimDoubt
	case replayed && text != now.text:
		now = versionOf([]byte(text))
	case !replayed:
		wrote, replaced := edit.Texts(e.FileEdit)
		change.Claim = journal.ClaimInput
		change.Wrote = o.save(s, versionOf([]byte(wrote)))
		change.Replaced = o.save(s, versionOf([]byte(replaced)))
	}
	change.After = o.save(s, now)
	if !moved {
		return []journal.Change{change}
	}
	change.From = e.source
	return []journal.Change{change, {Path: e.source, Before: change.Before, Claim: journal.ClaimNone}}
}

// join keeps one change for a file that a patch edits twice.
func join(changes, more []journal.Change) []journal.Change {
	for _, next := range more {
		i := slices.IndexFunc(changes, func(c journal.Change) bool { return c.Path == next.Path })
		if i < 0 {
			changes = append(changes, next)
			continue
		}
		changes[i].After = next.After
		if changes[i].Claim != next.Claim || next.Claim == journal.ClaimInput {
			changes[i].Claim = journal.ClaimDoubt
		}
	}
	return changes
}
