package claims

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/modeltext"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/journal"
)

// verdict says which of a step's new and removed lines concern the call. The others are a person's or git's.
type verdict struct {
	// wrote are provably the call's. It may have written the doubted ones, whose mark is doubt.
	wrote, doubted []int
	doubt          record.Owner
	// erased are the removed lines that get the mark remover.
	erased  []int
	remover record.Owner
}

// judge applies the rules of proof: a line is the call's if its text is, and nobody's if the call could have written it.
func (l *Ledger) judge(c *call, s *step, fresh, removed []int) verdict {
	if s.Claim == journal.ClaimNone {
		return verdict{}
	}
	added, erased := fresh, removed
	if s.Claim == journal.ClaimInput {
		added, erased = l.heldByInput(s, fresh, removed)
	}
	added, erased = l.withoutBrought(c, s, fresh, added, erased)
	v := verdict{wrote: added, erased: erased, remover: c.owner}
	reason := record.ReasonDuringCall
	if c.Open {
		reason = record.ReasonOpenCall
	}
	v.doubt = c.owner.Doubted(cmp.Or(s.doubt, reason))
	switch s.Claim {
	case journal.ClaimTraced, journal.ClaimOnlyTraced:
		l.trace(c, s, &v)
	case journal.ClaimAll:
		v.doubted = l.maybeBrought(c, s, added)
		v.wrote = lines.Without(added, v.doubted)
	}
	if s.doubt != "" || c.Refused {
		v.doubted = slices.Sorted(slices.Values(slices.Concat(v.wrote, v.doubted)))
		v.wrote = nil
		v.remover = v.doubt
	}
	return v
}

// trace narrows a verdict to the lines that the model's text accounts for.
func (l *Ledger) trace(c *call, s *step, v *verdict) {
	added := v.wrote
	traced := l.modelText(c).Trace(modeltext.Change{
		Path: s.Path, Target: s.Target, Placed: c.placed, Old: s.Old, New: s.New, Added: added, Removed: v.erased,
	})
	v.wrote = traced.Added
	if s.Claim == journal.ClaimTraced {
		v.doubted = lines.Without(added, traced.Added)
	} else if len(traced.Added) == 0 {
		v.erased = nil
	}
	if !traced.Removed {
		v.remover = v.doubt
	}
}

// modelText reads the sources of a call. One that is lost only leaves lines unknown.
func (l *Ledger) modelText(c *call) *modeltext.Call {
	if c.text != nil {
		return c.text
	}
	c.text = modeltext.NewCall()
	for _, source := range c.Sources {
		if source.Path != "" {
			c.text.AddDraft(l.writtenBy(c.owner.Session, source.Path))
			continue
		}
		data, _ := l.journal.Load(source.Content)
		switch source.Kind {
		case journal.SourceInput:
			c.text.AddInput(string(data))
		case journal.SourceScript:
			c.text.AddScript(string(data))
		case journal.SourceDraft:
			c.text.AddDraft(string(data))
		}
	}
	return c.text
}

// writtenBy returns the lines that a session wrote in a file, as it last was before any deletion.
func (l *Ledger) writtenBy(session, path string) string {
	var written strings.Builder
	for _, v := range slices.Backward(last(l.pathState(path).Versions, 2)) {
		if v.Content == "" {
			continue
		}
		text, marks := l.load(v)
		for j, mark := range marks {
			if mark.Kind == record.AI && mark.Session == session {
				written.WriteString(text[j] + "\n")
			}
		}
		break
	}
	return written.String()
}

// withoutBrought takes out the changes that git made during the call: version control is not an author.
func (l *Ledger) withoutBrought(c *call, s *step, fresh, added, erased []int) (stillAdded, stillErased []int) {
	brought, complete := l.git.Brought(c.Brought, s.Path)
	if !complete {
		s.doubt = record.ReasonMissingHistory
	}
	mayBeRenamed := !s.Created || slices.ContainsFunc(brought, func(text lines.Text) bool { return len(text) > 0 })
	for n, text := range brought {
		if len(text) == 0 && mayBeRenamed && s.New.CountSignificant(added) > 0 {
			text = l.renamedFrom(c.Brought[n], s.New)
		}
		added = lines.Without(added, lines.Recognise(s.New, fresh, lines.Align(text, s.New).Mapping, len(text), true))
		if text != nil || s.Deleted {
			erased = lines.Without(erased, lines.Diff(text, s.Old).Fresh())
		}
	}
	return added, erased
}

// renamedFrom returns the file of a commit that a text continues under another name, or nil. Git merges across renames.
func (l *Ledger) renamedFrom(commit string, text lines.Text) lines.Text {
	pairs := []lines.Pair{{New: text, Created: true}}
	for _, gone := range l.git.Gone(commit) {
		pairs = append(pairs, lines.Pair{Old: gone, Deleted: true})
	}
	return pairs[lines.Carry(pairs)[0].Base].Old
}

// maybeBrought serves the facts of the first release, which list the commits that a script may have taken lines from.
func (l *Ledger) maybeBrought(c *call, s *step, added []int) []int {
	var found []int
	texts, _ := l.git.Brought(c.AtHand, s.Path)
	for _, text := range texts {
		held := lines.Recognise(s.New, added, lines.Align(text, s.New).Mapping, len(text), true)
		if s.New.CountSignificant(held) > 0 {
			found = append(found, held...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
