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
