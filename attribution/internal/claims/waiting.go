package claims

import (
	"maps"
	"slices"
)

// The saved list of waiting lines has at most this many paths and lines.
const (
	maxWaitingPaths = 2000
	maxWaitingLines = 10000
)

// waitingPath is a file that holds or held marked lines which no commit has taken.
type waitingPath struct {
	Path string `json:"path"`
	Sums sumSet `json:"sums"`

	order int
}

// waitingLines finds the files that a line may have been moved from, at a cost that does not grow with their number.
type waitingLines struct {
	paths map[string]waitingPath
	// bySum lists paths in the order in which they came. Some may have lost the line since.
	bySum map[uint32][]string
	// unindexed is what bySum still lacks. Most commits never ask it.
	unindexed []waitingPath
	added     int
	// outdated lists the states that have changed since their lines were listed.
	outdated []*pathState
}

func newWaitingLines(saved []waitingPath) *waitingLines {
	w := &waitingLines{paths: map[string]waitingPath{}, bySum: map[uint32][]string{}}
	for _, p := range saved {
		w.set(p.Path, p.Sums)
	}
	return w
}

func (w *waitingLines) set(path string, sums sumSet) {
	if len(sums) == 0 {
		delete(w.paths, path)
		return
	}
	w.added++
	w.paths[path] = waitingPath{Path: path, Sums: sums, order: w.added}
	w.unindexed = append(w.unindexed, w.paths[path])
}

// index brings bySum up to date.
func (w *waitingLines) index() {
	for _, p := range w.unindexed {
		for _, sum := range p.Sums {
			if holders := w.bySum[sum]; len(holders) == 0 || holders[len(holders)-1] != p.Path {
				w.bySum[sum] = last(append(holders, p.Path), 8*maxRecent)
			}
		}
	}
	w.unindexed = nil
}

// list returns what is to be saved, oldest first.
func (w *waitingLines) list() []waitingPath {
	list := slices.SortedFunc(maps.Values(w.paths), func(a, b waitingPath) int { return a.order - b.order })
	return latest(list, maxWaitingPaths, maxWaitingLines, func(p waitingPath) int { return len(p.Sums) })
}

// updateWaiting lists the lines of the states that have changed.
func (l *Ledger) updateWaiting() {
	done := map[*pathState]bool{}
	for _, state := range l.waiting.outdated {
		if done[state] || len(state.Versions) == 0 {
			continue
		}
		done[state] = true
		var sums sumSet
		if v := state.latest(); v.hasClaims() {
			text, _ := l.text(v.Content)
			sums = allSums(text) // Committed lines may move in one block with the others.
		}
		for _, v := range last(state.Versions, 2*maxRecent) {
			sums = append(sums, v.Lost...)
		}
		l.waiting.set(state.path, sums.sorted())
	}
	l.waiting.outdated = nil
}

// holders lists the paths that hold or held a marked line with one of the sums, latest first.
func (l *Ledger) holders(sums sumSet) []string {
	l.updateWaiting()
	l.waiting.index()
	tried := map[string]bool{}
	var paths []string
	for _, sum := range sums {
		for _, path := range l.waiting.bySum[sum] {
			if !tried[path] && l.waiting.paths[path].Sums.meets(sums) {
				paths = append(paths, path)
			}
			tried[path] = true
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return l.waiting.paths[b].order - l.waiting.paths[a].order })
	return paths[:min(len(paths), 4*maxRecent)]
}
