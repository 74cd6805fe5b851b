package claims

import (
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/journal"
)

const maxVersions = 256

// pathState is all that is known of one path.
type pathState struct {
	Version  int       `json:"version"`
	Facts    int       `json:"facts"`
	Versions []version `json:"versions"`
	Removals []removal `json:"removals,omitempty"`
	// Brought and Copied name the commits and paths that calls took content from.
	Brought []string `json:"brought,omitempty"`
	Copied  []string `json:"copied,omitempty"`
	// Made names the commits that calls made while they changed the path.
	Made []string `json:"made,omitempty"`
	// Incomplete is set from a change whose content is not known until the path's next commit. Doubt says why.
	Incomplete bool         `json:"blind,omitempty"`
	Doubt      record.Owner `json:"doubt,omitzero"`

	path    string
	waiting *waitingLines
	dirty   bool
}

// version is a content that a path has had, with the marks of its lines.
type version struct {
	Content journal.Content `json:"content"`
	Time    int64           `json:"time"`
	Marks   []record.Span   `json:"marks,omitempty"`
	// Lost holds the marked lines that the next version lacks. A stash or an undo may bring them back.
	Lost sumSet `json:"lost,omitempty"`
}

// touch notes that the state must be saved, and that its waiting lines may have changed.
func (s *pathState) touch() {
	s.dirty = true
	s.waiting.outdated = append(s.waiting.outdated, s)
}

func (s *pathState) latest() *version {
	if len(s.Versions) == 0 {
		return nil
	}
	return &s.Versions[len(s.Versions)-1]
}

func (s *pathState) markIncomplete(doubt record.Owner) {
	s.Incomplete = true
	s.Doubt = doubt
	s.touch()
}

func (l *Ledger) load(v version) (lines.Text, Marks) {
	text, _ := l.text(v.Content)
	return text, Expand(v.Marks, len(text))
}

// observe returns the marks of content that a call found, and makes it the path's latest version.
func (l *Ledger) observe(path string, content journal.Content, text lines.Text, when int64) Marks {
	state := l.pathState(path)
	latest := state.latest()
	if latest != nil && latest.Content == content {
		return Expand(latest.Marks, len(text))
	}
	marks := make(Marks, len(text))
	var kept []bool
	open := every(text)
	if latest == nil {
		l.findElsewhere(path, text, open, copyInto(marks), nil)
	} else {
		old, oldMarks := l.load(*latest)
		carried := carryOne(old, text)
		marks = oldMarks.carried(carried)
		kept = carried.Kept
		open = reopenLeftovers(text, marks, carried.Fresh())
		l.explain(path, text, marks, open)
		state.forgetRemovals(text, open)
	}
	// A change that could not be read may have brought these lines.
	for _, j := range open {
		if state.Incomplete && marks[j].Kind == record.Human {
			marks[j] = state.doubt()
		}
	}
	l.push(path, version{Content: content, Time: when, Marks: marks.Spans()}, kept)
	return marks
}

func (s *pathState) doubt() record.Owner {
	if s.Doubt.Kind == "" {
		return record.ReasonDamaged.Owner() // The first release knew no other cause.
	}
	return s.Doubt
}

func carryOne(old, new lines.Text) lines.Carried {
	return lines.Carry([]lines.Pair{{Old: old, New: new}})[0]
}

// carried returns the marks of the next version of a file. Its new lines have none.
func (m Marks) carried(c lines.Carried) Marks {
	next := make(Marks, len(c.Origins))
	for j, origin := range c.Origins {
		if origin.File != lines.None {
			next[j] = m[origin.Line]
		}
	}
	return next
}

// reopenLeftovers adds to the fresh lines the claimed blanks and brackets that
// are all that is left of a call, amid lines that someone else has written.
func reopenLeftovers(text lines.Text, marks Marks, fresh []int) []int {
	alive := marks.onSignificantLines(text)
	isLeftover := func(k int) bool { return k >= 0 && k < len(text) && Claimed(marks[k]) && !alive[marks[k]] }
	open := slices.Clone(fresh)
	for _, j := range fresh {
		for _, direction := range []int{-1, 1} {
			for k := j + direction; isLeftover(k); k += direction {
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
	open = l.findEarlier(path, text, open, take)
	l.findElsewhere(path, text, open, take, nil)
}

func copyInto(marks Marks) taker {
	return func(j int, from occurrence) { marks[j] = *from.mark }
}

// push adds a version. Kept says which lines of the one before it live on; nil is none.
func (l *Ledger) push(path string, v version, kept []bool) {
	state := l.pathState(path)
	if previous := state.latest(); previous != nil && len(previous.Marks) > 0 {
		text, marks := l.load(*previous)
		if len(kept) != len(text) {
			kept = nil
		}
		previous.Lost = sumsOf(text, marks.claimedAmong(kept))
	}
	state.Versions = append(state.Versions, v)
	state.touch()
	if len(state.Versions) > maxVersions {
		// A version that lost nothing is the first to go, since a later one holds its marks.
		lostNothing := func(v version) bool { return len(v.Lost) == 0 }
		n := max(0, slices.IndexFunc(state.Versions[:maxVersions/2], lostNothing))
		state.Versions = slices.Delete(state.Versions, n, n+1)
	}
}

// Knows reports whether a text is one of the path's recent versions.
func (l *Ledger) Knows(path string, text lines.Text) bool {
	return slices.ContainsFunc(last(l.pathState(path).Versions, 8*maxRecent), func(v version) bool {
		known, _ := l.text(v.Content)
		return slices.Equal(known, text)
	})
}
