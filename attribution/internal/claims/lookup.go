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
	// mark is shared, since there is an occurrence for every line.
	mark *record.Owner
}

// taker is told that line j of a text is a line of a known version.
type taker func(j int, from occurrence)

// Found is what the journal says of the lines of a file that is being committed.
type Found struct {
	Marks Marks
	// Seen marks the lines that the journal knows, claimed or not.
	Seen []bool
	// Doubts holds the lines that are unknown unless another source knows them: a call may have written them unseen.
	Doubts map[int]record.Owner
	// Replaced holds, for an unseen line, the claim on a line of the latest version in whose place it stands.
	Replaced map[int]record.Owner
	// Latest is any claim on the path that no commit has taken.
	Latest record.Owner
	// Brought and Copied name commits and paths that lines may have come from.
	Brought, Copied []string
	// Made names the commits that calls made while they changed the file.
	Made []string

	ledger      *Ledger
	text        lines.Text
	state       *pathState
	occurrences [][]occurrence
}

// Find looks up a text as it was at a time, in Unix seconds. The open lines
// are also sought in earlier versions and other files. Changed holds the new
// texts of the files that are committed with it.
func (l *Ledger) Find(path string, text lines.Text, open []int, when int64, changed map[string]lines.Text) Found {
	state := l.pathState(path)
	found := Found{
		Marks: make(Marks, len(text)), Seen: make([]bool, len(text)),
		Brought: state.Brought, Copied: state.Copied, Made: state.Made, Latest: state.anyClaim(),
		ledger: l, text: text, state: state, occurrences: make([][]occurrence, len(text)),
	}
	// Nearly every line is found once, so one allocation serves them all.
	first := make([]occurrence, len(text))
	for j := range first {
		found.occurrences[j] = first[j : j : j+1]
	}
	for _, n := range l.nearest(state, text, when) {
		found.readAgainst(n)
	}
	open = l.findEarlier(path, text, found.unseen(open), found.take)
	if len(open) > 0 {
		// A moved block may mix open lines with lines that are committed already.
		l.findElsewhere(path, text, found.unseen(every(text)), found.take, changed)
		l.doubtShortMoves(&found, path, found.unseen(open), changed)
	}
	if state.Incomplete {
		for _, j := range every(text) {
			found.doubt(j, state.doubt())
		}
	}
	l.doubtOpenCalls(&found, path, when)
	return found
}

func (s *pathState) anyClaim() record.Owner {
	if v := s.latest(); v != nil && v.hasClaims() {
		return v.Marks[slices.IndexFunc(v.Marks, isClaim)].Owner
	}
	if s.Incomplete {
		return s.doubt()
	}
	return record.Owner{}
}

// take notes where a line was found. The first place decides its mark.
func (f *Found) take(j int, from occurrence) {
	isClaimed := Claimed(f.Marks[j]) || Claimed(*from.mark)
	if f.Seen[j] && isClaimed && *from.mark != f.Marks[j] {
		return // Another call has written the same line there, and its claim must last.
	}
	f.occurrences[j] = append(f.occurrences[j], from)
	if !f.Seen[j] {
		f.Marks[j] = *from.mark
		f.Seen[j] = true
		delete(f.Replaced, j)
	}
}

func (f *Found) doubt(j int, doubt record.Owner) {
	if f.Doubts == nil {
		f.Doubts = map[int]record.Owner{}
	}
	f.Doubts[j] = doubt
}

func (f *Found) unseen(indexes []int) []int {
	return slices.DeleteFunc(slices.Clone(indexes), func(j int) bool { return f.Seen[j] })
}

// readAgainst takes the lines that the text shares with one version of its path.
func (f *Found) readAgainst(n int) {
	old, oldMarks := f.ledger.load(f.state.Versions[n])
	carried := carryOne(old, f.text)
	marks := oldMarks.carried(carried)
	significantThen := oldMarks.onSignificantLines(old)
	significantNow := marks.onSignificantLines(f.text)
	fresh := reopenLeftovers(f.text, marks, carried.Fresh())
	for _, j := range lines.Without(every(f.text), fresh) {
		// A blank that matches without any of the significant lines that came with it does so by chance.
		byChance := significantThen[marks[j]] && !significantNow[marks[j]]
		if !byChance {
			f.take(j, occurrence{f.state, n, carried.Origins[j].Line, &marks[j]})
		}
	}
	if n == len(f.state.Versions)-1 && len(significantThen) > 0 {
		f.noteReplaced(carried, oldMarks)
	}
}

// noteReplaced pairs each block of new lines with the lines that are gone from its place.
func (f *Found) noteReplaced(carried lines.Carried, oldMarks Marks) {
	f.Replaced = map[int]record.Owner{}
	for _, block := range lines.Blocks(carried.Fresh()) {
		start := 0
		if block[0] > 0 {
			start = carried.Origins[block[0]-1].Line + 1
		}
		for i := start; i < len(oldMarks) && !carried.Kept[i]; i++ {
			if !Claimed(oldMarks[i]) {
				continue
			}
			for _, j := range f.unseen(block) {
				f.Replaced[j] = oldMarks[i]
			}
			break
		}
	}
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
		known, _ := l.text(state.Versions[n].Content)
		if slices.Equal(known, text) {
			return slices.Compact([]int{n, latest})
		}
	}
	return slices.Compact([]int{then, min(then+1, latest), latest})
}

// findEarlier seeks the open lines where the path lost marked lines, and returns those still open.
func (l *Ledger) findEarlier(path string, text lines.Text, open []int, take taker) []int {
	state := l.pathState(path)
	if len(state.Versions) == 0 {
		return open
	}
	sums := sumsOf(text, open)
	for n, v := range slices.Backward(state.Versions) {
		if !v.Lost.meets(sums) {
			continue
		}
		old, marks := l.load(v)
		mapping := lines.Align(old, text).Mapping
		found := lines.WithoutIdioms(old, text, mapping, lines.Recognise(text, open, mapping, len(old), false))
		for _, j := range found {
			take(j, occurrence{state, n, mapping[j], &marks[mapping[j]]})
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
		if other == path || len(open) == 0 {
			continue
		}
		now, isChanged := changed[other]
		if !isChanged {
			now = l.git.Current(other)
		}
		state := l.pathState(other)
		if !isChanged && l.isIgnoredOriginal(state, text, open) {
			now = nil
		}
		for n, v := range slices.Backward(state.Versions) {
			isLatest := n == len(state.Versions)-1
			if len(open) == 0 || (!isLatest && !v.Lost.meets(sums)) {
				continue
			}
			old, marks := l.load(v)
			found := movedOut(old, now, text, open)
			for j, i := range found {
				take(j, occurrence{state, n, i, new(movedMark(marks[i], other))})
			}
			open = lines.Without(open, slices.Sorted(maps.Keys(found)))
		}
	}
}

// isIgnoredOriginal reports whether some lines are a copy of a file that no commit will count. That is as good as a move.
func (l *Ledger) isIgnoredOriginal(state *pathState, text lines.Text, open []int) bool {
	latest := state.latest()
	if latest == nil {
		return false
	}
	original, _ := l.text(latest.Content)
	// Git is asked last, since that costs a process.
	return len(lines.CopyOf(original, text, open)) > 0 && l.git.Excluded([]string{state.path})[state.path]
}

// doubtShortMoves doubts the open lines that are among the one or two claimed lines that a place in another file has lost.
func (l *Ledger) doubtShortMoves(found *Found, path string, open []int, changed map[string]lines.Text) {
	for _, other := range l.holders(sumsOf(found.text, open)) {
		latest := l.pathState(other).latest()
		if other == path || latest == nil {
			continue
		}
		now, isChanged := changed[other]
		if !isChanged {
			now = l.git.Current(other)
		}
		had, marks := l.load(*latest)
		for _, block := range lines.Blocks(carryOne(had, now).Removed()) {
			if had.CountSignificant(block) >= lines.MinMove || !Claimed(marks[block[0]]) {
				continue
			}
			for _, j := range shortRuns(side{had, block}, side{found.text, open}) {
				found.doubt(j, marks[block[0]].Doubted(record.ReasonMoved))
			}
		}
	}
}

// movedOut matches the open lines of a text to lines that another file had and now lacks.
func movedOut(had, has, text lines.Text, open []int) map[int]int {
	if slices.Equal(had, has) {
		return nil
	}
	mayBeRenamed := len(has) == 0 && len(open) == len(text)
	if !mayBeRenamed {
		return movedBlocks(had, carryOne(had, has).Removed(), text, open)
	}
	renamed := lines.Carry([]lines.Pair{{Old: had, Deleted: true}, {New: text, Created: true}})[1]
	found := map[int]int{}
	for _, j := range lines.Without(open, renamed.Fresh()) {
		found[j] = renamed.Origins[j].Line
	}
	return found
}

// MovedFrom returns the path that an unclaimed line was moved from, or "".
func (f Found) MovedFrom(j int) string {
	if f.Marks[j].Kind == movedKind {
		return f.Marks[j].Call
	}
	return ""
}
