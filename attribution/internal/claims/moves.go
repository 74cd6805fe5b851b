package claims

import (
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/journal"
)

// The ledger remembers this many changes, and this many lines of them, for a move that takes two calls.
const (
	maxMoves     = 200
	maxMoveLines = 20000
)

// cut is the lines that one call took out of a file.
type cut struct {
	Path    string          `json:"path"`
	Session string          `json:"session,omitempty"`
	Content journal.Content `json:"content"`
	Lines   []int           `json:"lines"`
	Marks   []record.Span   `json:"marks,omitempty"`
	Sums    sumSet          `json:"sums"`
}

// paste is the lines that one call wrote in a file. They are a move if the session then removes them elsewhere.
type paste struct {
	Path    string `json:"path"`
	Session string `json:"session,omitempty"`
	Sums    sumSet `json:"sums"`
}

// keepReordered stops a call from gaining a line by moving a block past it.
func (s *step) keepReordered(fresh, removed []int) (stillFresh, stillRemoved []int) {
	gone := map[string]int{}
	for _, i := range removed {
		gone[s.Old[i]] = i
	}
	isNew := func(j int) bool {
		_, wasThere := gone[s.New[j]]
		return !wasThere
	}
	var moved []int
	for _, block := range lines.Blocks(fresh) {
		movedWhole := s.New.CountSignificant(block) > 0 && !slices.ContainsFunc(block, isNew)
		for _, j := range block {
			key := s.New[j]
			if isNew(j) || (!movedWhole && !lines.Significant(key)) {
				stillFresh = append(stillFresh, j)
				continue
			}
			s.after[j] = s.before[gone[key]]
			moved = append(moved, gone[key])
			delete(gone, key)
		}
	}
	slices.Sort(moved)
	return stillFresh, lines.Without(removed, moved)
}

// movedBlocks matches the open lines of one text to blocks among the free lines of another.
func movedBlocks(from lines.Text, free []int, to lines.Text, open []int) map[int]int {
	c := lines.Carried{Origins: make([]lines.Origin, len(to)), Kept: slices.Repeat([]bool{true}, len(from))}
	for _, i := range free {
		if i >= 0 && i < len(from) {
			c.Kept[i] = false
		}
	}
	for _, j := range open {
		c.Origins[j] = lines.Origin{File: lines.None, Line: lines.None}
	}
	lines.Move([]lines.Pair{{Old: from, New: to}}, []lines.Carried{c})
	found := map[int]int{}
	var moved []int
	for _, j := range open {
		if c.Origins[j].File != lines.None {
			found[j] = c.Origins[j].Line
			moved = append(moved, j)
		}
	}
	if len(moved) > 0 && lines.CountOwn(lines.Stock(to), moved) == 0 {
		return nil // Shared imports are no move.
	}
	return found
}

// cutsWith returns the latest cuts that may hold one of some lines: the session's own, and the very last of others.
func (l *Ledger) cutsWith(session string, sums sumSet) []*cut {
	var found []*cut
	cuts := l.head.cuts.all()
	for n := len(cuts) - 1; n >= 0 && len(found) < 2*maxRecent; n-- {
		isRecent := n >= len(cuts)-maxRecent
		if (isRecent || cuts[n].session == session) && cuts[n].get().Sums.meets(sums) {
			found = append(found, cuts[n].get())
		}
	}
	return found
}

// takeMovedBlocks gives a block the marks that it had when an earlier call cut it, and returns the other lines.
func (l *Ledger) takeMovedBlocks(c *call, s *step, fresh []int) []int {
	for _, earlier := range l.cutsWith(c.Session, sumsOf(s.New, fresh)) {
		text, _ := l.text(earlier.Content)
		marks := Expand(earlier.Marks, len(text))
		found := movedBlocks(text, earlier.Lines, s.New, fresh)
		var used []int
		fresh = slices.DeleteFunc(fresh, func(j int) bool {
			i, isMoved := found[j]
			if isMoved {
				s.after[j] = movedMark(marks[i], earlier.Path)
				used = append(used, i)
			}
			return isMoved
		})
		slices.Sort(used)
		earlier.Lines = lines.Without(earlier.Lines, used)
	}
	return fresh
}

// takeShortMoves marks the few lines that the session took away earlier and now writes again. It returns the other lines.
func (l *Ledger) takeShortMoves(c *call, s *step, wrote []int) []int {
	for _, earlier := range l.cutsWith(c.Session, sumsOf(s.New, wrote)) {
		if earlier.Session != c.Session {
			continue
		}
		text, _ := l.text(earlier.Content)
		marks := Expand(earlier.Marks, len(text))
		from := side{text, notWrittenByAI(marks, earlier.Lines)}
		if earlier.Path == s.Path {
			for j, i := range putBack(from, side{s.New, wrote}) {
				s.after[j] = movedMark(marks[i], earlier.Path)
			}
			wrote = slices.DeleteFunc(wrote, func(j int) bool { return s.after[j].Kind != "" })
		}
		moved := shortRuns(from, side{s.New, wrote})
		for _, j := range moved {
			s.after[j] = c.owner.Doubted(record.ReasonMoved)
		}
		wrote = lines.Without(wrote, moved)
	}
	return wrote
}

func notWrittenByAI(marks Marks, indexes []int) []int {
	return slices.DeleteFunc(slices.Clone(indexes), func(i int) bool { return i >= len(marks) || marks[i].Kind == record.AI })
}

// noteMoves handles lines that were pasted before this step cut them, and remembers what it cut and pasted.
func (l *Ledger) noteMoves(c *call, s *step, wrote, removed []int) {
	if sums := sumsOf(s.Old, removed); len(sums) > 0 {
		if s.Claim != journal.ClaimNone {
			l.findPasted(c, s, removed, sums)
		}
		marks := make(Marks, len(s.Old))
		for _, i := range removed {
			marks[i] = s.before[i]
		}
		l.head.cuts.add(cut{Path: s.Path, Session: c.Session, Content: s.Before, Lines: removed, Marks: marks.Spans(), Sums: sums})
	}
	if sums := sumsOf(s.New, wrote); len(sums) > 0 {
		l.head.pastes.add(paste{Path: s.Path, Session: c.Session, Sums: sums})
	}
}

// latest drops the oldest entries past the limits, but never the last one.
func latest[T any](list []T, maxEntries, maxSize int, size func(T) int) []T {
	list = last(list, maxEntries)
	total := 0
	for n, entry := range slices.Backward(list) {
		total += size(entry)
		if total > maxSize && n < len(list)-1 {
			return list[n+1:]
		}
	}
	return list
}

func (l *Ledger) findPasted(c *call, s *step, removed []int, sums sumSet) {
	var paths []string
	for _, pasted := range slices.Backward(l.head.pastes.all()) {
		if len(paths) == maxRecent || pasted.session != c.Session {
			continue
		}
		if p := pasted.get(); !slices.Contains(paths, p.Path) && p.Sums.meets(sums) {
			paths = append(paths, p.Path)
		}
	}
	for _, path := range paths {
		if path == s.Path {
			markPasted(c, s, removed, s.New, s.after)
			continue
		}
		state := l.pathState(path)
		if v := state.latest(); v != nil {
			text, marks := l.load(*v)
			markPasted(c, s, removed, text, marks)
			v.Marks = marks.Spans()
			state.touch()
		}
	}
}

// markPasted takes back from the session the lines of a text that a step shows to have been moved there.
func markPasted(c *call, s *step, removed []int, text lines.Text, marks Marks) {
	isSessions := func(j int) bool { return marks[j].Kind == record.AI && marks[j].Session == c.owner.Session }
	written := slices.DeleteFunc(every(text), func(j int) bool { return !isSessions(j) })
	for j, i := range movedBlocks(s.Old, removed, text, written) {
		marks[j] = movedMark(s.before[i], s.Path)
	}
	written = slices.DeleteFunc(written, func(j int) bool { return !isSessions(j) })
	for _, j := range shortRuns(side{s.Old, notWrittenByAI(s.before, removed)}, side{text, written}) {
		marks[j] = marks[j].Doubted(record.ReasonMoved)
	}
}
