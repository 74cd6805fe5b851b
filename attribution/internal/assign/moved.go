package assign

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// suspicion is a new line that may not be its apparent writer's, with the owner of the old line that it may belong to.
type suspicion struct {
	file   *file
	line   int
	reason record.Reason
	other  *blame.Answer
}

// unknownWhereMoved takes the lines that may only have been moved or laid out, but are too few to tell.
// They keep their apparent writer if the old line has the same sort of owner.
func unknownWhereMoved(ctx context.Context, d *Draft, e Evidence) error {
	if e.Journal == nil || len(d.commit.Parents) != 1 {
		return nil
	}
	lookup := d.newLookup()
	lookup.tracer.RecordedOnly = true
	ask := func(at position) *blame.Answer { return lookup.ask(ctx, d.commit.Parents[0], at) }
	var removed map[string]position
	if slices.ContainsFunc(d.files, func(f *file) bool { return len(f.removed) > 0 }) {
		removed = d.tellingRemovals()
	}
	var suspicions []suspicion
	for _, f := range d.files {
		suspicions = append(suspicions, f.maybeMoved(removed, ask)...)
		suspicions = append(suspicions, f.maybeLaidOut(ask)...)
		if len(f.removed) > 0 && len(f.unassigned) > 0 && e.Rewriters != nil && e.Rewriters.LeftByHook(ctx, f.Path) {
			suspicions = append(suspicions, f.maybeFixed(ask)...)
		}
	}
	suspicions = append(suspicions, d.maybeRenamed(ask)...)
	if err := lookup.tracer.Run(ctx); err != nil {
		return err
	}
	for _, s := range suspicions {
		s.settle(e.Remaining)
	}
	for _, f := range d.files {
		f.dropAssigned()
	}
	return nil
}

func (s suspicion) settle(remaining record.Owner) {
	owner := s.file.owners.at(s.line)
	other := s.other.Owner
	_, otherMayBeAI := other.PossibleAI()
	switch {
	case owner.Reason == record.ReasonMoved && other.Kind == record.AI && other.Session == owner.Suspect.Session:
		owner = other // The session has moved a line of its own.
	case owner.Kind == record.AI && other.Kind != record.AI:
		owner = owner.Doubted(s.reason)
	case owner.Kind == "" && remaining.Kind == record.Human && otherMayBeAI:
		owner = other.Doubted(s.reason)
	}
	s.file.owners.set(s.line, owner)
}

// tellingRemovals returns the removed lines that could be told from all others of their files, by key.
func (d *Draft) tellingRemovals() map[string]position {
	removed := map[string]position{}
	added := map[string]bool{}
	for _, f := range d.files {
		for j, key := range f.new {
			if !f.kept(j) && lines.Significant(key) {
				added[key] = true
			}
		}
	}
	for _, f := range d.files {
		if len(f.removed) == 0 {
			continue
		}
		stock := lines.Stock(f.old)
		for _, i := range f.removed {
			if !stock[i] && (!lines.OnlyKeywords(f.old[i]) || f.inRun(i, added)) {
				removed[f.old[i]] = position{record.Source{Path: f.Path, Blob: f.Old}, i}
			}
		}
	}
	seen := map[string]bool{}
	for n := 0; n < len(d.files) && len(removed) > 0; n++ {
		for _, key := range d.files[n].old {
			if _, ok := removed[key]; ok && seen[key] {
				delete(removed, key)
			} else if ok {
				seen[key] = true
			}
		}
	}
	return removed
}

// inRun reports whether an old line is among as many neighbours, which the commit all adds, as make a block.
func (f *file) inRun(i int, added map[string]bool) bool {
	run := 0
	for k := max(0, i-lines.MinMove+1); k < min(len(f.old), i+lines.MinMove) && run < lines.MinMove; k++ {
		run++
		if !added[f.old[k]] {
			run = 0
		}
	}
	return run == lines.MinMove
}

// maybeMoved finds the new lines that the commit removes elsewhere.
func (f *file) maybeMoved(removed map[string]position, ask func(position) *blame.Answer) []suspicion {
	var found []suspicion
	for j := 0; j < len(f.new) && len(removed) > 0; j++ {
		from, ok := removed[f.new[j]]
		// What a person is known to have written in another commit stays theirs.
		mark := f.journal.Marks[j]
		if ok && !f.kept(j) && (!f.owners.has(j) || mark.Kind == record.AI || mark.Reason == record.ReasonMoved) {
			found = append(found, suspicion{f, j, record.ReasonMoved, ask(from)})
		}
	}
	return found
}

// maybeRenamed finds the stock lines of a new file that is nearly all like a deleted one, and shares nothing else with it.
func (d *Draft) maybeRenamed(ask func(position) *blame.Answer) []suspicion {
	const mostCompared = 16
	var created, deleted []*file
	for _, f := range d.files {
		if f.Old == "" && len(f.unassigned) > 0 {
			created = append(created, f)
		} else if f.New == "" && len(f.removed) == len(f.old) {
			deleted = append(deleted, f)
		}
	}
	var found []suspicion
	for _, f := range created[:min(len(created), mostCompared)] {
		for _, gone := range deleted[:min(len(deleted), mostCompared)] {
			mapping := lines.Diff(gone.old, f.new)
			shared := lines.Without(f.unassigned, mapping.Fresh())
			if 8*len(shared) < 7*max(len(gone.old), len(f.new)) {
				continue
			}
			for _, j := range shared {
				found = append(found, suspicion{f, j, record.ReasonMoved, ask(position{record.Source{Path: gone.Path, Blob: gone.Old}, mapping[j]})})
			}
		}
	}
	return found
}

// maybeLaidOut finds the blanks and brackets that stand alone below another's line, as a formatter leaves them.
func (f *file) maybeLaidOut(ask func(position) *blame.Answer) []suspicion {
	var found []suspicion
	for _, block := range lines.Blocks(f.unassigned) {
		above := block[0] - 1
		if above < 0 || f.new.CountSignificant(block) > 0 {
			continue
		}
		other := &blame.Answer{Owner: f.owners.at(above)}
		if f.kept(above) {
			other = ask(f.from(above))
		}
		for _, j := range block {
			found = append(found, suspicion{f, j, record.ReasonRewritten, other})
		}
	}
	return found
}

// maybeFixed finds the lines that stand in the place of removed ones, as a linter's fixes do.
func (f *file) maybeFixed(ask func(position) *blame.Answer) []suspicion {
	var found []suspicion
	for _, block := range lines.Blocks(f.unassigned) {
		place := 0
		if above := block[0] - 1; above >= 0 && f.keptInFile(above) {
			place = f.from(above).line + 1
		}
		if _, replaces := slices.BinarySearch(f.removed, place); !replaces {
			continue
		}
		other := ask(position{record.Source{Path: f.Path, Blob: f.Old}, place})
		for _, j := range block {
			found = append(found, suspicion{f, j, record.ReasonRewritten, other})
		}
	}
	return found
}
