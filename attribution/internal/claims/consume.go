package claims

import (
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// Consume clears the marks of lines that a record now holds, so that an equal
// line which a person writes later, on another branch, is not taken for them.
func (f Found) Consume(indexes []int) {
	type place struct {
		state   *pathState
		version int
	}
	if f.state.Incomplete {
		f.state.Incomplete = false
		f.state.Doubt = record.Owner{}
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
	f.consumeLater(indexes)
}

// consumeLater serves a commit that is recorded late, when later versions have inherited its marks. It clears
// those of the calls that it holds whole. A call that makes a commit may write more afterwards, so its marks stay.
func (f Found) consumeLater(indexes []int) {
	if len(f.Made) > 0 {
		return
	}
	done := map[record.Owner]bool{}
	for _, j := range indexes {
		if len(f.occurrences[j]) == 0 {
			continue
		}
		s := f.occurrences[j][0]
		if s.state != f.state || s.mark.Kind != record.AI || done[*s.mark] {
			continue
		}
		done[*s.mark] = true
		isTheCalls := func(span record.Span) bool { return span.Owner == *s.mark }
		if slices.ContainsFunc(f.state.Versions[s.version].Marks, isTheCalls) {
			continue
		}
		for n := s.version + 1; n < len(f.state.Versions); n++ {
			f.state.Versions[n].Marks = slices.DeleteFunc(f.state.Versions[n].Marks, isTheCalls)
		}
		if s.version < len(f.state.Versions)-1 {
			f.ledger.consumeMoved(f.state.path, f.state.Versions[s.version:], *s.mark)
		}
	}
}

// consumeMoved follows a call's marks that have left some versions of a path: into a cut, or into another file.
// There they are only doubted, since the call may have written the same lines in both files.
func (l *Ledger) consumeMoved(path string, versions []version, call record.Owner) {
	isTheCalls := func(span record.Span) bool { return span.Owner == call }
	var lost sumSet
	for _, v := range versions {
		lost = append(lost, v.Lost...)
	}
	lost = lost.sorted()
	if len(lost) == 0 {
		return
	}
	for _, block := range l.head.cuts.all() {
		c := block.get()
		if c.Path == path && slices.ContainsFunc(versions, func(v version) bool { return v.Content == c.Content }) {
			c.Marks = slices.DeleteFunc(c.Marks, isTheCalls)
		}
	}
	for _, other := range l.holders(lost) {
		if other != path {
			l.doubtAmong(l.pathState(other), lost, call)
		}
	}
}

// doubtAmong doubts a call's marks in the versions of a path, up to one in which the call has more than some lines.
func (l *Ledger) doubtAmong(state *pathState, some sumSet, call record.Owner) {
	for n, v := range state.Versions {
		if !slices.ContainsFunc(v.Marks, func(span record.Span) bool { return span.Owner == call }) {
			continue
		}
		text, marks := l.load(v)
		held := slices.DeleteFunc(every(text), func(j int) bool { return marks[j] != call })
		if !some.covers(sumsOf(text, held)) {
			return
		}
		for _, j := range held {
			marks[j] = call.Doubted(record.ReasonMoved)
		}
		state.Versions[n].Marks = marks.Spans()
		state.touch()
	}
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
			if consumed[*s.mark] == nil {
				consumed[*s.mark] = map[string]bool{}
			}
			consumed[*s.mark][f.text[j]] = true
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
		// A call's blanks and brackets go with the last of its significant lines.
		left := marks.onSignificantLines(text)
		for i, mark := range marks {
			if consumed[mark] != nil && !left[mark] {
				marks[i] = record.Owner{}
			}
		}
		v.Marks = marks.Spans()
	}
}
