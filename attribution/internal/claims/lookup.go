package claims

import (
	"maps"
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// occurrence is a line of a known version.
type occurrence struct {
	state         *pathState
	version, line int
	mark          record.Owner
}

type taker func(j int, from occurrence)

// Found is what the journal says of the lines of a file that is being committed.
type Found struct {
	Marks Marks
	// Seen marks the lines that the journal knows, claimed or not.
	Seen []bool
	// Brought and Copied name commits and paths that lines may have come from.
	Brought, Copied []string
	// Made names the commits that calls made while they changed the file.
	Made []string
	// Incomplete means that the journal has lost a change to the file, so it cannot vouch for the rest.
	Incomplete  bool
	ledger      *Ledger
	text        lines.Text
	state       *pathState
	occurrences map[int][]occurrence
}

// Find looks up a text as it was at a time, in Unix seconds. The open lines
// are also sought in earlier versions and other files. Changed holds the new
// texts of the files that are committed with it.
func (l *Ledger) Find(path string, text lines.Text, open []int, when int64, changed map[string]lines.Text) Found {
	state := l.pathState(path)
	found := Found{
		Marks: make(Marks, len(text)), Seen: make([]bool, len(text)),
		Brought: state.Brought, Copied: state.Copied, Made: state.Made, Incomplete: state.Incomplete, ledger: l, text: text, state: state, occurrences: map[int][]occurrence{},
	}
	take := func(j int, from occurrence) {
		found.occurrences[j] = append(found.occurrences[j], from)
		if !found.Seen[j] {
			found.Marks[j] = from.mark
			found.Seen[j] = true
		}
	}
	for _, n := range l.nearest(state, text, when) {
		old, oldMarks := l.load(state.Versions[n])
		carried := lines.Carry([]lines.Pair{{Old: old, New: text}})[0]
		marks := make(Marks, len(text))
		for j, origin := range carried.Origins {
			if origin.File != lines.None {
				marks[j] = oldMarks[origin.Line]
			}
		}
		there := oldMarks.onSignificantLines(old)
		here := marks.onSignificantLines(text)
		for _, j := range lines.Without(lines.Unmatched(len(text)).Fresh(), reopenLeftovers(text, marks, carried.Fresh())) {
			// A blank that matches without any of the significant lines that came with it does so by chance.
			if !there[marks[j]] || here[marks[j]] {
				take(j, occurrence{state, n, carried.Origins[j].Line, marks[j]})
			}
		}
	}
	seen := func(j int) bool { return found.Seen[j] }
	open = l.findEarlier(path, text, slices.DeleteFunc(slices.Clone(open), seen), take)
	if len(open) > 0 {
		// A moved block may mix open lines with lines that are committed already.
		l.findElsewhere(path, text, slices.DeleteFunc(lines.Unmatched(len(text)).Fresh(), seen), take, changed)
	}
	return found
}

// nearest returns the versions to read a text against: one with equal content,
// or else those just before and after that time; and then the latest.
func (l *Ledger) nearest(state *pathState, text lines.Text, when int64) []int {
	latest := len(state.Versions) - 1
	if latest < 0 {
		return nil
	}
	then := latest
	for then > 0 && state.Versions[then].Time > when {
		then--
	}
	for n := then; n >= max(0, then-maxRecent); n-- {
		if known, _ := l.text(state.Versions[n].Content); slices.Equal(known, text) {
			return slices.Compact([]int{n, latest})
		}
	}
	return slices.Compact([]int{then, min(then+1, latest), latest})
}

// findEarlier seeks the open lines where the path lost marked lines, and returns those still open.
func (l *Ledger) findEarlier(path string, text lines.Text, open []int, take taker) []int {
	state := l.pathState(path)
	sums := sumsOf(text, open)
	for n, v := range slices.Backward(state.Versions) {
		if !v.Lost.meets(sums) {
			continue
		}
		old, marks := l.load(v)
		mapping := lines.Align(old, text).Mapping
		found := lines.Recognise(text, open, mapping, len(old), false)
		for _, j := range found {
			take(j, occurrence{state, n, mapping[j], marks[mapping[j]]})
		}
		open = lines.Without(open, found)
		sums = sumsOf(text, open)
	}
	return open
}

// findElsewhere seeks the open lines among the marked lines that have left other files.
func (l *Ledger) findElsewhere(path string, text lines.Text, open []int, take taker, changed map[string]lines.Text) {
	sums := sumsOf(text, open)
	if len(sums) == 0 {
		return
	}
	for _, other := range l.holders(sums) {
		now, ok := changed[other]
		if !ok {
			now = l.git.Current(other)
		}
		state := l.pathState(other)
		for n, v := range slices.Backward(state.Versions) {
			if other == path || len(open) == 0 || (n < len(state.Versions)-1 && !v.Lost.meets(sums)) {
				continue
			}
			old, marks := l.load(v)
			found := map[int]int{}
			if now == nil && len(open) == len(text) {
				renamed := lines.Carry([]lines.Pair{{Old: old, Deleted: true}, {New: text, Created: true}})[1]
				for _, j := range lines.Without(open, renamed.Fresh()) {
					found[j] = renamed.Origins[j].Line
				}
			} else {
				found = moved(old, lines.Carry([]lines.Pair{{Old: old, New: now}})[0].Removed(), text, open)
			}
			for j, i := range found {
				take(j, occurrence{state, n, i, movedMark(marks[i], other)})
			}
			open = lines.Without(open, slices.Sorted(maps.Keys(found)))
		}
	}
}

// holders lists the paths that hold or held a marked line with one of the sums, latest first.
func (l *Ledger) holders(sums sumSet) []string {
	for _, path := range slices.Sorted(maps.Keys(l.paths)) {
		l.notePending(path, l.paths[path])
	}
	var paths []string
	for _, p := range slices.Backward(l.head.Pending) {
		if p.Sums.meets(sums) && len(paths) < 4*maxRecent {
			paths = append(paths, p.Path)
		}
	}
	return paths
}

func (l *Ledger) notePending(path string, state *pathState) {
	if !state.dirty || state.noted || len(state.Versions) == 0 {
		return
	}
	state.noted = true
	text, marks := l.load(state.Versions[len(state.Versions)-1])
	var sums sumSet
	if len(marks.claimedAmong(nil)) > 0 {
		sums = allSums(text) // Committed lines may move in one block with the others.
	}
	for _, v := range last(state.Versions, 2*maxRecent) {
		sums = append(sums, v.Lost...)
	}
	l.head.Pending = slices.DeleteFunc(l.head.Pending, func(p pending) bool { return p.Path == path })
	if len(sums) > 0 {
		l.head.Pending = last(append(l.head.Pending, pending{path, sums.sorted()}), maxPending)
	}
	size := 0
	for n, p := range slices.Backward(l.head.Pending) {
		size += len(p.Sums)
		if size > 5*maxPending && n < len(l.head.Pending)-1 {
			l.head.Pending = l.head.Pending[n+1:]
			break
		}
	}
}

// MovedFrom returns the path that an unclaimed line was moved from, or "".
func (f Found) MovedFrom(j int) string {
	if f.Marks[j].Kind == movedKind {
		return f.Marks[j].Call
	}
	return ""
}

// Consume clears the marks of lines that a record now holds, so that an equal
// line which a person writes later, on another branch, is not taken for them.
func (f Found) Consume(indexes []int) {
	type place struct {
		state   *pathState
		version int
	}
	if f.Incomplete {
		f.state.Incomplete = false
		f.state.touch()
	}
	consumed := map[place]Marks{}
	for _, j := range indexes {
		for _, s := range f.occurrences[j] {
			spans := s.state.Versions[s.version].Marks
			if len(spans) == 0 {
				continue
			}
			at := place{s.state, s.version}
			if consumed[at] == nil {
				consumed[at] = Expand(spans, spans[len(spans)-1].End)
			}
			if s.line < len(consumed[at]) {
				consumed[at][s.line] = record.Owner{}
			}
		}
	}
	for at, marks := range consumed {
		at.state.Versions[at.version].Marks = marks.Spans()
		at.state.touch()
	}
	f.consumeEarlier(indexes)
}

// consumeEarlier clears the same lines in the versions before, which an equal text could be read against.
func (f Found) consumeEarlier(indexes []int) {
	consumed := map[record.Owner]map[string]bool{}
	first := len(f.state.Versions)
	for _, j := range indexes {
		for _, s := range f.occurrences[j] {
			if s.state != f.state || s.mark.Kind != record.AI || !lines.Significant(f.text[j]) {
				continue
			}
			first = min(first, s.version)
			if consumed[s.mark] == nil {
				consumed[s.mark] = map[string]bool{}
			}
			consumed[s.mark][f.text[j]] = true
		}
	}
	for n := max(0, first-maxRecent); n < first; n++ {
		v := &f.state.Versions[n]
		if !slices.ContainsFunc(v.Marks, func(s record.Span) bool { return consumed[s.Owner] != nil }) {
			continue
		}
		text, marks := f.ledger.load(*v)
		for i, key := range text {
			if consumed[marks[i]][key] {
				marks[i] = record.Owner{}
			}
		}
		v.Marks = marks.Spans()
	}
}

// Knows reports whether a text is one of the path's recent versions.
func (l *Ledger) Knows(path string, text lines.Text) bool {
	return slices.ContainsFunc(last(l.pathState(path).Versions, 8*maxRecent), func(v version) bool {
		known, _ := l.text(v.Content)
		return slices.Equal(known, text)
	})
}

// Removers says which of a text's removed lines calls removed. With consume, each removal serves once.
func (l *Ledger) Removers(path string, old lines.Text, removed []int, consume bool) Marks {
	state := l.pathState(path)
	marks := make(Marks, len(old))
	if len(state.Removals) == 0 {
		return marks
	}
	index := map[string][]int{}
	for n, r := range state.Removals {
		for _, key := range []string{r.sum(1) + r.sum(2), r.sum(1), r.sum(2), r.sum(0)} {
			index[key] = append(index[key], n)
		}
	}
	used := make([]bool, len(state.Removals))
	// Both neighbours are tried first, then one, and last the text of a significant line alone.
	for round := range 4 {
		for _, i := range removed {
			if marks[i].Kind != "" || (round == 3 && !lines.Significant(old[i])) {
				continue
			}
			above, below := old.Places(i)
			key := [...]string{above + below, above, below, lines.Sum(old[i])}[round]
			for ; len(index[key]) > 0 && marks[i].Kind == ""; index[key] = index[key][1:] {
				if n := index[key][0]; !used[n] {
					marks[i] = state.Removals[n].Owner
					used[n] = true
				}
			}
		}
	}
	if consume && slices.Contains(used, true) {
		var left []removal
		for n, r := range state.Removals {
			if !used[n] {
				left = append(left, r)
			}
		}
		state.Removals = left
		state.touch()
	}
	return marks
}

func (s *pathState) touch() { s.dirty, s.noted = true, false }
