package lines

import "slices"

// A diff pairs the lines that many functions have in common by chance. They belong with the distinct lines above them.

// slideUp moves a run of common lines, which ends a paragraph, to its first place in the change above it.
func (a Alignment) slideUp(old, new Text) {
	oldStart := 0
	newStart := 0
	for j := 0; j < len(new); j++ {
		i := a.Mapping[j]
		if i == None {
			continue
		}
		if j > newStart || i > oldStart {
			length := a.commonRun(old, new, i, j)
			run := new[j : j+length]
			toOld := i
			if i > oldStart && !slices.Contains(a.Kept[oldStart:i], true) {
				toOld = firstPlace(old, oldStart, i, run)
			}
			toNew := firstPlace(new, newStart, j, run)
			if toOld == i && toNew == j {
				length = a.closers(old, new, pair{i, j}, pair{oldStart, newStart})
				toOld = oldStart
				toNew = newStart
			}
			if length > 0 {
				a.shift(pair{i, j}, pair{toOld, toNew}, length)
				i = toOld + length - 1
				j = toNew + length - 1
			}
		}
		oldStart = i + 1
		newStart = j + 1
	}
}

// commonRun returns the length of the matched run at a place, up to its first blank line after a significant one, or 0.
func (a Alignment) commonRun(old, new Text, i, j int) int {
	significant := false
	for n := 0; j+n < len(new) && a.Mapping[j+n] == i+n && sameUnstyled(old[i+n], new[j+n]); n++ {
		significant = significant || Significant(new[j+n])
		if significant && (new[j+n] == "" || j+n == len(new)-1) {
			return n + 1
		}
	}
	return 0
}

// closers returns how many closing brackets and blanks of a matched run also stand at the start of the change above it.
func (a Alignment) closers(old, new Text, run, start pair) int {
	if start.new == 0 || run.old < start.old || (run.old > start.old && a.Kept[start.old]) {
		return 0
	}
	n := 0
	for ; run.new+n < len(new) && a.Mapping[run.new+n] == run.old+n; n++ {
		key := new[run.new+n]
		closes := key == "" || isCloser(key)
		if !closes || old[run.old+n] != key || old[start.old+n] != key || new[start.new+n] != key {
			break
		}
	}
	return n
}

// firstPlace returns where a run first stands in a text, wholly between two indexes, or else the second index.
func firstPlace(text Text, from, to int, run Text) int {
	for i := from; len(run) > 0 && i+len(run) <= to; i++ {
		if slices.EqualFunc(text[i:i+len(run)], run, sameUnstyled) {
			return i
		}
	}
	return to
}

func (a Alignment) shift(from, to pair, length int) {
	for n := range length {
		a.Mapping[from.new+n] = None
		a.Kept[from.old+n] = false
	}
	for n := range length {
		a.Mapping[to.new+n] = to.old + n
		a.Kept[to.old+n] = true
	}
}

// regrowth gives common lines to the distinct line that they stand with, where such a line has moved.
type regrowth struct {
	pairs   []Pair
	carried []Carried
	// distinct has the old place of each significant line that the change has once before and once after.
	distinct map[string]Origin
	// grown has the new lines that are settled, and taken their old ones.
	grown, taken map[Origin]bool
}

// regrow follows the moved blocks that the diff has cut up.
func regrow(pairs []Pair, carried []Carried, moved []Origin) {
	if len(moved) == 0 {
		return
	}
	g := regrowth{pairs: pairs, carried: carried, distinct: distinctLines(pairs), grown: map[Origin]bool{}, taken: map[Origin]bool{}}
	involved := map[int]bool{}
	for _, to := range moved {
		if from, ok := g.distinct[pairs[to.File].New[to.Line]]; ok && g.isBlock(from, to) {
			g.tie(from, to)
			involved[from.File] = true
			involved[to.File] = true
		}
	}
	for _, step := range []int{1, -1} {
		for f := range pairs {
			if involved[f] {
				g.growAll(f, step)
			}
		}
	}
	for f := range pairs {
		if involved[f] || involved[carried[f].Base] {
			g.dropDisplaced(f)
		}
	}
}

// movedLines lists the fresh significant lines that equal a removed one.
func movedLines(pairs []Pair, carried []Carried) []Origin {
	removed := map[string]bool{}
	for f, p := range pairs {
		for _, i := range carried[f].Removed() {
			removed[p.Old[i]] = Significant(p.Old[i])
		}
	}
	var moved []Origin
	for f := 0; f < len(pairs) && len(removed) > 0; f++ {
		for _, j := range carried[f].Fresh() {
			if removed[pairs[f].New[j]] {
				moved = append(moved, Origin{f, j})
			}
		}
	}
	return moved
}

func distinctLines(pairs []Pair) map[string]Origin {
	type tally struct {
		at       Origin
		old, new int
	}
	tallies := map[string]tally{}
	for f, p := range pairs {
		for i, key := range p.Old {
			tallies[key] = tally{at: Origin{f, i}, old: tallies[key].old + 1}
		}
	}
	for _, p := range pairs {
		for _, key := range p.New {
			if t, ok := tallies[key]; ok {
				t.new++
				tallies[key] = t
			}
		}
	}
	distinct := map[string]Origin{}
	for key, t := range tallies {
		if t.old == 1 && t.new == 1 && Significant(key) {
			distinct[key] = t.at
		}
	}
	return distinct
}

// equal reports whether both lines exist, and are the same.
func (g regrowth) equal(from, to Origin) bool {
	old := g.pairs[from.File].Old
	new := g.pairs[to.File].New
	inRange := min(from.Line, to.Line) >= 0 && from.Line < len(old) && to.Line < len(new)
	return inRange && old[from.Line] == new[to.Line]
}

func (o Origin) plus(lines int) Origin { return Origin{o.File, o.Line + lines} }

// isBlock reports whether a line has moved with enough of its neighbours.
func (g regrowth) isBlock(from, to Origin) bool {
	text := g.pairs[to.File].New
	// Above a blank line stands the end of something else.
	for n := 0; n < longestCommon && g.equal(from.plus(-1), to.plus(-1)) && text[to.Line-1] != ""; n++ {
		from = from.plus(-1)
		to = to.plus(-1)
	}
	needed := MinMove
	if cutOld, cutNew := startsMidway(g.pairs, g.carried, from, to); cutOld && cutNew {
		needed = longestIdiom + 1
	}
	for n := 0; needed > 0 && g.equal(from.plus(n), to.plus(n)); n++ {
		if Significant(text[to.Line+n]) {
			needed--
		}
	}
	return needed == 0
}

func (g regrowth) tie(from, to Origin) {
	if was := g.carried[to.File].Origins[to.Line]; was.File != None && !g.taken[was] {
		g.carried[was.File].Kept[was.Line] = false
	}
	g.carried[to.File].Origins[to.Line] = from
	g.carried[from.File].Kept[from.Line] = true
	g.grown[to] = true
	g.taken[from] = true
}

// growAll extends each of a file's distinct lines over the equal common lines below it, or above it.
func (g regrowth) growAll(f, step int) {
	text := g.pairs[f].New
	for j, key := range text {
		from, ok := g.distinct[key]
		if !ok || g.carried[f].Origins[j] != from {
			continue
		}
		for n := step; g.equal(from.plus(n), Origin{f, j + n}); n += step {
			_, isDistinct := g.distinct[text[j+n]]
			endsOther := step < 0 && text[j+n] == ""
			if isDistinct || endsOther || g.grown[Origin{f, j + n}] || g.taken[from.plus(n)] {
				break
			}
			g.tie(from.plus(n), Origin{f, j + n})
		}
	}
}

// dropDisplaced makes the lines fresh whose old line another has taken. Parts of a split line keep theirs.
func (g regrowth) dropDisplaced(f int) {
	for j, from := range g.carried[f].Origins {
		switch to := (Origin{f, j}); {
		case from.File == None || g.grown[to]:
		case g.taken[from] && g.equal(from, to):
			g.carried[f].Origins[j] = Origin{None, None}
		default:
			g.carried[from.File].Kept[from.Line] = true
		}
	}
}
