package capture

import (
	"slices"
	"time"

	"github.com/trace/trace/attribution/capture/internal/edit"
	"github.com/trace/trace/attribution/capture/internal/worktree"
	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/tracecore/journal"
)

// rebuild records a file call of which there is no snapshot, unless the facts
// from a time on already hold its changes.
func (o *observer) rebuild(p siteEdits, by opencall.Caller, from time.Time) {
	s := p.site
	committed := o.committed(p)
	s.exclusively(func() {
		known := o.recent(s, from)
		var changes []journal.Change
		for _, e := range p.edits {
			last, fact, _ := known.last(e.path)
			repeated := last.Path != "" && last.After == s.read(e.path).name && (fact.Call == by.Call || o.event.Call.Echo)
			if !repeated && !s.alreadyHolds(known, by, e) {
				changes = join(changes, o.rebuildEdit(s, e, known, committed[e.source]))
			}
		}
		o.record(s, by, journal.Fact{Changes: changes})
	})
}

func (s *site) alreadyHolds(known ledger, by opencall.Caller, e fileEdit) bool {
	for _, fact := range known {
		if fact.Session == by.Session && slices.ContainsFunc(fact.Changes, func(c journal.Change) bool {
			return c.Path == e.path && ((e.Delete && c.After == "") || c.From == e.source || (e.hasInput() && s.madeBy(e, c)))
		}) {
			return true
		}
	}
	return false
}

// committed returns what HEAD holds for the edits that tell nothing of the text before them.
func (o *observer) committed(p siteEdits) map[string]journal.Content {
	var paths, names []string
	for _, e := range p.edits {
		if e.Original == nil && len(e.Replacements) == 0 && p.site.InGit() {
			paths = append(paths, e.source)
			names = append(names, "HEAD:"+e.source)
		}
	}
	blobs, err := worktree.Objects(o.ctx, p.site.Git(), names)
	o.ok(err)
	contents := map[string]journal.Content{}
	for i, path := range paths {
		contents[path] = blobContent(blobs[i])
	}
	return contents
}

func blobContent(id string) journal.Content {
	if id == "" {
		return ""
	}
	return journal.GitBlob(id)
}

func (o *observer) rebuildEdit(s *site, e fileEdit, known ledger, committed journal.Content) []journal.Change {
	now := s.read(e.path)
	if e.Original != nil {
		return o.changesOf(s, e, versionOf([]byte(*e.Original)), now)
	}
	if text, ok := edit.Undo(e.FileEdit, now.text); ok && now.readable() {
		if text == "" && committed == "" && e.Replacements[0].Old == "" {
			return o.changesOf(s, e, version{}, now)
		}
		return o.changesOf(s, e, versionOf([]byte(text)), now)
	}
	// The text before the call is not certain, so the lines that it may have written are unknown.
	change := journal.Change{Path: e.path, Before: committed, Claim: journal.ClaimDoubt}
	if last, _, ok := known.last(e.source); ok {
		change.Before = last.After
	}
	switch {
	case e.Delete && now.name != "", !e.Delete && now.name == "":
		return nil
	case len(e.Replacements) > 0, e.Content != nil && change.Before == now.name:
		change.Before = o.save(s, versionOf([]byte(edit.Without(e.FileEdit, now.text))))
	case e.Content != nil:
		now = versionOf([]byte(*e.Content))
	}
	if e.source != e.path {
		change.From = e.source
	} else if change.Before == now.name {
		return nil
	}
	change.After = o.save(s, now)
	return []journal.Change{change}
}
