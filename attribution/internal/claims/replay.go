package claims

import (
	"cmp"
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/journal"
)

const maxRecent = 8

// step is one change of a fact, on its way from the marks before to the marks after.
type step struct {
	journal.Change
	lines.Pair
	lines.Carried
	before, after Marks
}

type cutBlock struct {
	Path    string          `json:"path"`
	Content journal.Content `json:"content"`
	Lines   []int           `json:"lines"`
	Marks   []record.Span   `json:"marks,omitempty"`
	Sums    sumSet          `json:"sums"`
}

func (l *Ledger) replay(fact journal.Fact) {
	var steps []step
	var pairs []lines.Pair
	for _, change := range fact.Changes {
		old, oldOK := l.text(change.Before)
		damaged := l.Damaged
		new, newOK := l.text(change.After)
		if state := l.pathState(change.Path); l.Damaged > damaged && state.Facts < l.head.Facts {
			state.Incomplete = true
			state.touch()
		}
		if !newOK || l.pathState(change.Path).Facts >= l.head.Facts {
			continue
		}
		if !oldOK && change.Claim != journal.ClaimNone {
			change.Before = ""
			change.Claim = journal.ClaimDoubt
		}
		pair := lines.Pair{Old: old, New: new, Created: change.Before == "", Deleted: change.After == ""}
		before := l.observe(cmp.Or(change.From, change.Path), change.Before, old, fact.Time.Unix())
		steps = append(steps, step{Change: change, Pair: pair, before: before})
		pairs = append(pairs, pair)
	}
	carried := lines.Carry(pairs)
	owner := record.NewOwner(fact.Session, fact.Agent, fact.Model, fact.Call)
	var generated record.Counts
	for f := range steps {
		s := &steps[f]
		s.Carried = carried[f]
		s.after = make(Marks, len(s.New))
		for j, origin := range s.Origins {
			if origin.File != lines.None {
				s.after[j] = steps[origin.File].before[origin.Line]
			}
			if origin.File != lines.None && origin.File != s.Base {
				s.after[j] = movedMark(s.after[j], steps[origin.File].Path)
			}
		}
		if counts := l.apply(s, fact, owner); !l.excluded[s.Path] {
			generated.Added += counts.Added
			generated.Removed += counts.Removed
		}
	}
	if t := l.total(owner.Session); t.Facts < l.head.Facts && generated != (record.Counts{}) {
		t.Added += generated.Added
		t.Removed += generated.Removed
		t.Facts = l.head.Facts
		t.dirty = true
	}
}

// apply marks the lines of one step, and returns how many the call added and removed.
func (l *Ledger) apply(s *step, fact journal.Fact, owner record.Owner) record.Counts {
	fresh, removed := s.keepReordered(s.Fresh(), s.Removed())
	fresh = l.takeCut(s, fresh)
	wrote, erased := l.claimed(s, fact, fresh, removed)
	unseen := l.maybeBrought(s, fact, wrote)
	wrote = lines.Without(wrote, unseen)
	if s.Claim == journal.ClaimDoubt {
		owner = record.Owner{Kind: record.Unknown}
	}
	for _, j := range wrote {
		s.after[j] = owner
	}
	l.explain(s.Path, s.New, s.after, lines.Without(fresh, wrote))
	for _, j := range unseen {
		if !Claimed(s.after[j]) {
			s.after[j] = record.Owner{Kind: record.Unknown}
		}
	}
	l.noteMoves(s, wrote, removed)

	state := l.pathState(s.Path)
	for _, i := range erased {
		if above, below := s.Old.Places(i); !Claimed(s.before[i]) {
			state.Removals = append(state.Removals, removal{Sums: []byte(lines.Sum(s.Old[i]) + above + below), Owner: owner})
		}
	}
	state.Removals = last(state.Removals, maxRemovals)
	state.Brought = last(append(state.Brought, fact.Brought...), 2*maxRecent)
	state.Made = last(append(state.Made, fact.Made...), 2*maxRecent)
	if s.From != "" {
		state.Copied = last(append(state.Copied, s.From), maxRecent)
	}
	kept := s.Kept
	if s.From != "" {
		kept = nil
	}
	l.push(s.Path, version{Content: s.After, Time: fact.Time.Unix(), Marks: s.after.Spans()}, kept)
	state.Facts = l.head.Facts
	if owner.Kind != record.AI {
		return record.Counts{}
	}
	return record.Counts{Added: len(wrote), Removed: len(erased)}
}

func last[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

// keepReordered stops a call from gaining a line by moving a block past it.
func (s *step) keepReordered(fresh, removed []int) (stillFresh, stillRemoved []int) {
	gone := map[string]int{}
	for _, i := range removed {
		gone[s.Old[i]] = i
	}
	var moved []int
	for _, block := range lines.Blocks(fresh) {
		whole := s.New.CountSignificant(block) > 0 && !slices.ContainsFunc(block, func(j int) bool {
			_, ok := gone[s.New[j]]
			return !ok
		})
		for _, j := range block {
			if i, ok := gone[s.New[j]]; ok && (whole || lines.Significant(s.New[j])) {
				s.after[j] = s.before[i]
				moved = append(moved, i)
				delete(gone, s.New[j])
			} else {
				stillFresh = append(stillFresh, j)
			}
		}
	}
	slices.Sort(moved)
	return stillFresh, lines.Without(removed, moved)
}

// claimed narrows a step's fresh and removed lines to those that are the call's.
func (l *Ledger) claimed(s *step, fact journal.Fact, fresh, removed []int) (wrote, erased []int) {
	switch s.Claim {
	case journal.ClaimAll, journal.ClaimDoubt:
		wrote = fresh
		erased = removed
	case journal.ClaimInput:
		input, ok := l.text(s.Wrote)
		replaced, _ := l.text(s.Replaced)
		wrote, erased = heldByInput(s.Pair, fresh, removed, input, replaced)
		if !ok {
			wrote = fresh
			s.Claim = journal.ClaimDoubt
		}
	default:
		return nil, nil
	}
	brought, ok := l.git.Brought(fact.Brought, s.Path)
	if !ok {
		s.Claim = journal.ClaimDoubt
	}
	known := !s.Created || slices.ContainsFunc(brought, func(text lines.Text) bool { return len(text) > 0 })
	for n, text := range brought {
		if len(text) == 0 && known && s.New.CountSignificant(wrote) > 0 {
			text = l.renamedFrom(fact.Brought[n], s.New)
		}
		wrote = lines.Without(wrote, lines.Recognise(s.New, fresh, lines.Align(text, s.New).Mapping, len(text), true))
		if text != nil || s.Deleted {
			erased = lines.Without(erased, lines.Diff(text, s.Old).Fresh())
		}
	}
	return wrote, erased
}

// renamedFrom returns the file of a commit that a text continues under another name, or nil. Git merges across renames.
func (l *Ledger) renamedFrom(commit string, text lines.Text) lines.Text {
	pairs := []lines.Pair{{New: text, Created: true}}
	for _, gone := range l.git.Gone(commit) {
		pairs = append(pairs, lines.Pair{Old: gone, Deleted: true})
	}
	return pairs[lines.Carry(pairs)[0].Base].Old
}

// maybeBrought returns the lines that git may have brought in unseen, among those that the call seems to have written.
func (l *Ledger) maybeBrought(s *step, fact journal.Fact, wrote []int) (found []int) {
	if s.Claim != journal.ClaimAll || len(wrote) == 0 {
		return nil
	}
	for _, commit := range fact.AtHand {
		texts, _ := l.git.Brought([]string{commit}, s.Path)
		for _, text := range texts {
			if held := lines.Recognise(s.New, wrote, lines.Align(text, s.New).Mapping, len(text), true); s.New.CountSignificant(held) > 0 {
				found = append(found, held...)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// moved matches the open lines of one text to blocks among the free lines of another.
func moved(from lines.Text, free []int, to lines.Text, open []int) map[int]int {
	c := lines.Carried{Origins: make([]lines.Origin, len(to)), Kept: slices.Repeat([]bool{true}, len(from))}
	for _, i := range free {
		if i >= 0 && i < len(from) {
			c.Kept[i] = false
		}
	}
	for _, j := range open {
		c.Origins[j].File = lines.None
	}
	lines.Move([]lines.Pair{{Old: from, New: to}}, []lines.Carried{c})
	found := map[int]int{}
	for _, j := range open {
		if c.Origins[j].File != lines.None {
			found[j] = c.Origins[j].Line
		}
	}
	return found
}

// takeCut gives a pasted block the marks that it had when an earlier call cut it.
func (l *Ledger) takeCut(s *step, fresh []int) []int {
	sums := sumsOf(s.New, fresh)
	for n, cut := range slices.Backward(l.head.Cut) {
		if !cut.Sums.meets(sums) {
			continue
		}
		text, _ := l.text(cut.Content)
		marks := Expand(cut.Marks, len(text))
		found := moved(text, cut.Lines, s.New, fresh)
		fresh = slices.DeleteFunc(fresh, func(j int) bool {
			i, ok := found[j]
			if ok {
				s.after[j] = movedMark(marks[i], cut.Path)
				l.head.Cut[n].Lines = lines.Without(l.head.Cut[n].Lines, []int{i})
			}
			return ok
		})
	}
	return fresh
}

// noteMoves handles a block that was pasted before it was cut, and remembers this step's blocks.
func (l *Ledger) noteMoves(s *step, wrote, removed []int) {
	if sums := sumsOf(s.Old, removed); s.Old.CountSignificant(removed) >= lines.MinMove && s.Claim != journal.ClaimNone {
		for _, pasted := range l.head.Pasted {
			if pasted.Sums.meets(sums) {
				l.unpaste(s, pasted.Path, removed)
			}
		}
		l.head.Cut = last(append(l.head.Cut, cutBlock{s.Path, s.Before, removed, s.before.Spans(), sums}), maxRecent)
	}
	if s.New.CountSignificant(wrote) >= lines.MinMove {
		l.head.Pasted = last(append(l.head.Pasted, pending{s.Path, sumsOf(s.New, wrote)}), maxRecent)
	}
}

func (l *Ledger) unpaste(s *step, path string, removed []int) {
	state := l.pathState(path)
	if len(state.Versions) == 0 {
		return
	}
	latest := &state.Versions[len(state.Versions)-1]
	text, marks := l.load(*latest)
	if path == s.Path {
		text = s.New
		marks = s.after
	}
	for j, i := range moved(s.Old, removed, text, marks.claimedAmong(nil)) {
		marks[j] = movedMark(s.before[i], s.Path)
	}
	if path != s.Path {
		latest.Marks = marks.Spans()
		state.touch()
	}
}

func (l *Ledger) load(v version) (lines.Text, Marks) {
	text, _ := l.text(v.Content)
	return text, Expand(v.Marks, len(text))
}

// observe returns the marks of content that a call found, and makes it the path's latest version.
func (l *Ledger) observe(path string, content journal.Content, text lines.Text, when int64) Marks {
	state := l.pathState(path)
	if n := len(state.Versions); n > 0 && state.Versions[n-1].Content == content {
		return Expand(state.Versions[n-1].Marks, len(text))
	}
	marks := make(Marks, len(text))
	open := lines.Unmatched(len(text)).Fresh()
	var kept []bool
	if len(state.Versions) == 0 {
		l.findElsewhere(path, text, open, copyInto(marks), nil)
	} else {
		old, oldMarks := l.load(state.Versions[len(state.Versions)-1])
		carried := lines.Carry([]lines.Pair{{Old: old, New: text}})[0]
		for j, origin := range carried.Origins {
			if origin.File != lines.None {
				marks[j] = oldMarks[origin.Line]
			}
		}
		kept = carried.Kept
		open = reopenLeftovers(text, marks, carried.Fresh())
		l.explain(path, text, marks, open)
		state.forgetRemovals(text, open)
	}
	l.push(path, version{Content: content, Time: when, Marks: marks.Spans()}, kept)
	return marks
}

// reopenLeftovers adds to the fresh lines the claimed blanks and brackets that
// are all that is left of a call, amid lines that someone else has written.
func reopenLeftovers(text lines.Text, marks Marks, fresh []int) []int {
	alive := marks.onSignificantLines(text)
	open := slices.Clone(fresh)
	for _, j := range fresh {
		for _, direction := range []int{-1, 1} {
			for k := j + direction; k >= 0 && k < len(text) && Claimed(marks[k]) && !alive[marks[k]]; k += direction {
				marks[k] = record.Owner{}
				open = append(open, k)
			}
		}
	}
	slices.Sort(open)
	return open
}

// explain marks lines that no call wrote just now: they come back from an earlier version, or from outside.
func (l *Ledger) explain(path string, text lines.Text, marks Marks, open []int) {
	for _, j := range open {
		marks[j] = record.Owner{Kind: record.Human}
	}
	take := copyInto(marks)
	l.findElsewhere(path, text, l.findEarlier(path, text, open, take), take, nil)
}

func copyInto(marks Marks) taker {
	return func(j int, from occurrence) { marks[j] = from.mark }
}

// push adds a version. Kept says which lines of the one before it live on; nil is none.
func (l *Ledger) push(path string, v version, kept []bool) {
	state := l.pathState(path)
	if n := len(state.Versions); n > 0 && len(state.Versions[n-1].Marks) > 0 {
		text, marks := l.load(state.Versions[n-1])
		if len(kept) != len(text) {
			kept = nil
		}
		state.Versions[n-1].Lost = sumsOf(text, marks.claimedAmong(kept))
	}
	state.Versions = append(state.Versions, v)
	state.touch()
	if len(state.Versions) > maxVersions {
		// A version that lost nothing is the first to go, since a later one holds its marks.
		n := max(0, slices.IndexFunc(state.Versions[:maxVersions/2], func(v version) bool { return len(v.Lost) == 0 }))
		state.Versions = slices.Delete(state.Versions, n, n+1)
	}
}

// forgetRemovals drops the removals of lines that have come back.
func (s *pathState) forgetRemovals(text lines.Text, back []int) {
	if len(s.Removals) == 0 {
		return
	}
	places := map[string]bool{}
	for _, j := range back {
		above, below := text.Places(j)
		places[above], places[below] = true, true
	}
	s.Removals = slices.DeleteFunc(s.Removals, func(r removal) bool { return places[r.sum(1)] && places[r.sum(2)] })
}

func (r removal) sum(n int) string {
	return string(r.Sums[min(len(r.Sums), n*lines.SumSize):min(len(r.Sums), (n+1)*lines.SumSize)])
}
