package claims

import (
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

const maxRemovals = 20000

// removal is a line that a call removed.
type removal struct {
	// Sums are those of the line, and of it with the line above and below.
	Sums  []byte       `json:"sums"`
	Owner record.Owner `json:"by"`
}

func (r removal) sum(n int) string {
	start := min(len(r.Sums), n*lines.SumSize)
	end := min(len(r.Sums), start+lines.SumSize)
	return string(r.Sums[start:end])
}

func (r removal) alone() string { return r.sum(0) }
func (r removal) above() string { return r.sum(1) }
func (r removal) below() string { return r.sum(2) }

// addRemovals notes who removed some lines. No commit has those that a call wrote, so they are left out.
func (s *pathState) addRemovals(change *step, removed []int, remover record.Owner) {
	for _, i := range removed {
		if Claimed(change.before[i]) {
			continue
		}
		above, below := change.Old.Places(i)
		s.Removals = append(s.Removals, removal{Sums: []byte(lines.Sum(change.Old[i]) + above + below), Owner: remover})
	}
	s.Removals = last(s.Removals, maxRemovals)
}

// forgetRemovals drops the removals of lines that have come back.
func (s *pathState) forgetRemovals(text lines.Text, back []int) {
	if len(s.Removals) == 0 {
		return
	}
	places := map[string]bool{}
	for _, j := range back {
		above, below := text.Places(j)
		places[above] = true
		places[below] = true
	}
	s.Removals = slices.DeleteFunc(s.Removals, func(r removal) bool { return places[r.above()] && places[r.below()] })
}

// Removers says which of a text's removed lines calls removed. With consume, each removal serves once.
func (l *Ledger) Removers(path string, old lines.Text, removed []int, consume bool) Marks {
	state := l.pathState(path)
	marks := make(Marks, len(old))
	if len(state.Removals) == 0 {
		return marks
	}
	bySum := map[string][]int{}
	for n, r := range state.Removals {
		for _, sum := range []string{r.above() + r.below(), r.above(), r.below(), r.alone()} {
			bySum[sum] = append(bySum[sum], n)
		}
	}
	used := make([]bool, len(state.Removals))
	take := func(i int, sum string) {
		for len(bySum[sum]) > 0 && marks[i].Kind == "" {
			n := bySum[sum][0]
			bySum[sum] = bySum[sum][1:]
			if !used[n] {
				marks[i] = state.Removals[n].Owner
				used[n] = true
			}
		}
	}
	// Both neighbours are tried first, then one, and last the text of a significant line alone.
	for round := range 3 {
		for _, i := range removed {
			if marks[i].Kind == "" {
				above, below := old.Places(i)
				take(i, []string{above + below, above, below}[round])
			}
		}
	}
	for _, i := range removed {
		if marks[i].Kind == "" && lines.Significant(old[i]) {
			take(i, lines.Sum(old[i]))
		}
	}
	if consume && slices.Contains(used, true) {
		state.dropRemovals(used)
	}
	return marks
}

func (s *pathState) dropRemovals(used []bool) {
	var left []removal
	for n, r := range s.Removals {
		if !used[n] {
			left = append(left, r)
		}
	}
	s.Removals = left
	s.touch()
}
