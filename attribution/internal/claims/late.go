package claims

import (
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// applyLate corrects the marks of lines that appeared while the call was open, and that other calls recorded first.
func (l *Ledger) applyLate(c *call, s *step) record.Counts {
	state := l.pathState(s.Path)
	s.Carried = lines.Carry([]lines.Pair{s.Pair})[0]
	v := l.judge(c, s, s.Fresh(), s.Removed())
	first := -1
	for n, known := range state.Versions {
		if known.Content == s.After {
			first = n
		}
	}
	if first < 0 || len(v.wrote)+len(v.doubted) == 0 {
		return record.Counts{}
	}
	found := make(Marks, len(s.New))
	for _, j := range v.doubted {
		found[j] = v.doubt
	}
	for _, j := range v.wrote {
		found[j] = c.owner
	}
	gained := l.correct(&state.Versions[first], s.New, found)
	for n := max(first+1, len(state.Versions)-maxRecent); n < len(state.Versions); n++ {
		l.correct(&state.Versions[n], s.New, found)
	}
	state.touch()
	return record.Counts{Added: gained}
}

// correct carries the marks of an earlier text into a version, and returns how many lines became AI.
func (l *Ledger) correct(v *version, earlier lines.Text, found Marks) (gained int) {
	text, marks := l.load(*v)
	for j, i := range lines.Align(earlier, text).Mapping {
		if i == lines.None || found[i].Kind == "" {
			continue
		}
		better := corrected(marks[j], found[i])
		if better.Kind == record.AI && marks[j].Kind != record.AI {
			gained++
		}
		marks[j] = better
	}
	v.Marks = marks.Spans()
	return gained
}

// corrected returns a line's mark once it is known that another call was running too.
func corrected(mark, found record.Owner) record.Owner {
	untraced := mark.Kind == record.Unknown && slices.Contains([]record.Reason{record.ReasonDuringCall, record.ReasonOpenCall}, mark.Reason)
	switch {
	case mark.Kind == "", mark.Kind == record.Human:
		return found
	case !untraced:
		return mark
	case found.Kind == record.AI:
		return found
	}
	shared := func(a, b string) string {
		if a != b {
			return ""
		}
		return a
	}
	a, b := mark.Suspect, found.Suspect
	both := record.Suspect{Session: shared(a.Session, b.Session), Agent: shared(a.Agent, b.Agent), Model: shared(a.Model, b.Model), Call: shared(a.Call, b.Call)}
	if both == (record.Suspect{}) {
		both.Session = a.Session // A line with no suspect at all would pass a policy that both calls fail.
	}
	mark.Suspect = both
	return mark
}
