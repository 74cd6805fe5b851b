package claims

import (
	"cmp"
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/modeltext"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/journal"
)

// maxRecent is how many of the latest versions, moves or commits are tried.
const maxRecent = 8

// call is the fact that is being replayed.
type call struct {
	journal.Fact
	owner record.Owner
	// text is read at its first use.
	text *modeltext.Call
	// placed holds the lines that came into the files that the command itself names.
	placed map[string]bool
}

// step is one change of a fact, on its way from the marks before to the marks after.
type step struct {
	journal.Change
	lines.Pair
	lines.Carried
	before, after Marks
	// doubt says why the step can make no line AI, if that is so.
	doubt record.Reason
}

// replay turns one fact into new versions of its files.
func (l *Ledger) replay(fact journal.Fact) {
	c := &call{Fact: fact, owner: record.NewOwner(fact.Session, fact.Agent, fact.Model, fact.Call)}
	var generated record.Counts
	count := func(path string, counts record.Counts) {
		if !l.excluded[path] {
			generated.Added += counts.Added
			generated.Removed += counts.Removed
		}
	}
	var steps []*step
	for _, change := range fact.Changes {
		s := l.newStep(c, change)
		switch {
		case s == nil:
		case change.Late:
			count(s.Path, l.applyLate(c, s))
		default:
			s.before = l.observe(cmp.Or(s.From, s.Path), s.Before, s.Old, fact.Time.Unix())
			steps = append(steps, s)
		}
	}
	carryMarks(steps)
	c.placed = placedLines(steps)
	for _, s := range steps {
		count(s.Path, l.apply(c, s))
	}
	total := l.total(c.owner.Session)
	if total.Facts < l.head.Facts && generated != (record.Counts{}) {
		total.Added += generated.Added
		total.Removed += generated.Removed
		total.Facts = l.head.Facts
		total.dirty = true
	}
}

// newStep reads both sides of a change. It returns nil if there is nothing to replay.
func (l *Ledger) newStep(c *call, change journal.Change) *step {
	state := l.pathState(change.Path)
	if state.Facts >= l.head.Facts {
		return nil // A save that was cut short holds this fact already.
	}
	damagedBefore := l.Damaged
	new, hasNew := l.text(change.After)
	mayBeTheCalls := change.Claim != journal.ClaimNone && change.Claim != journal.ClaimOnlyTraced
	if l.Damaged > damagedBefore {
		state.markIncomplete(c.owner.Doubted(record.ReasonDamaged))
	} else if !hasNew && mayBeTheCalls {
		state.markIncomplete(c.owner.Doubted(record.ReasonOverLimit))
	}
	if !hasNew {
		return nil
	}
	s := &step{Change: change}
	if change.Claim == journal.ClaimDoubt {
		s.doubt = record.ReasonDuringCall
	}
	old, hasOld := l.text(change.Before)
	if !hasOld {
		// The last version that is known stands in, so that its lines keep their marks.
		s.Before = ""
		if latest := state.latest(); latest != nil {
			s.Before = latest.Content
		}
		old, _ = l.text(s.Before)
		s.doubt = record.ReasonOverLimit
		if change.Before != journal.Unread {
			s.doubt = record.ReasonDamaged
		}
	}
	s.Pair = lines.Pair{Old: old, New: new, Created: s.Before == "", Deleted: s.After == ""}
	return s
}

// carryMarks gives each line that was there before the call the mark that it had.
func carryMarks(steps []*step) {
	pairs := make([]lines.Pair, len(steps))
	for n, s := range steps {
		pairs[n] = s.Pair
	}
	for n, carried := range lines.Carry(pairs) {
		s := steps[n]
		s.Carried = carried
		s.after = make(Marks, len(s.New))
		for j, origin := range s.Origins {
			if origin.File == lines.None {
				continue
			}
			source := steps[origin.File]
			s.after[j] = source.before[origin.Line]
			if origin.File != s.Base {
				s.after[j] = movedMark(s.after[j], source.Path)
			}
		}
	}
}

// placedLines returns the new lines of the files that a command says it writes.
func placedLines(steps []*step) map[string]bool {
	placed := map[string]bool{}
	for _, s := range steps {
		if !s.Target {
			continue
		}
		for _, j := range s.Fresh() {
			placed[s.New[j]] = true
		}
	}
	return placed
}

// apply marks the new lines of one step, and returns how many the call added and removed.
func (l *Ledger) apply(c *call, s *step) record.Counts {
	fresh, removed := s.keepReordered(s.Fresh(), s.Removed())
	fresh = l.takeMovedBlocks(c, s, fresh)
	v := l.judge(c, s, fresh, removed)
	v.wrote = l.takeShortMoves(c, s, v.wrote)
	for _, j := range v.wrote {
		s.after[j] = c.owner
	}
	unmarked := slices.DeleteFunc(fresh, func(j int) bool { return s.after[j].Kind != "" })
	l.explain(s.Path, s.New, s.after, unmarked)
	for _, j := range v.doubted {
		if !Claimed(s.after[j]) {
			s.after[j] = v.doubt
		}
	}
	l.noteMoves(c, s, v.wrote, removed)

	state := l.pathState(s.Path)
	state.addRemovals(s, v.erased, v.remover)
	state.Brought = last(append(state.Brought, c.Brought...), 2*maxRecent)
	state.Made = last(append(state.Made, c.Made...), 2*maxRecent)
	kept := s.Kept
	if s.From != "" {
		state.Copied = last(append(state.Copied, s.From), maxRecent)
		kept = nil
	}
	l.push(s.Path, version{Content: s.After, Time: c.Time.Unix(), Marks: s.after.Spans()}, kept)
	state.Facts = l.head.Facts
	counts := record.Counts{Added: len(v.wrote)}
	if v.remover.Kind == record.AI {
		counts.Removed = len(v.erased)
	}
	return counts
}

func last[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

// every returns the indexes of all lines.
func every(text lines.Text) []int { return lines.Unmatched(len(text)).Fresh() }
