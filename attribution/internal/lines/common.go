package lines

import "slices"

// A diff pairs the lines that many functions have in common by chance. They belong with a distinct line:
// the one below if they open its paragraph, as a decorator does, and otherwise the one above.

// regrowth gives common lines to the distinct line that they stand with.
type regrowth struct {
	pairs   []Pair
	carried []Carried
	repeats repeats
	// grown has the new lines that are settled, and taken their old ones.
	grown, taken lineSet
}

// lineSet marks lines of several files.
type lineSet [][]bool

func (s lineSet) has(o Origin) bool {
	return o.Line >= 0 && o.Line < len(s[o.File]) && s[o.File][o.Line]
}

func (s lineSet) add(o Origin) {
	if o.Line >= len(s[o.File]) {
		s[o.File] = append(s[o.File], make([]bool, o.Line+1)...)
	}
	s[o.File][o.Line] = true
}

// move is a line that one place lost and another gained.
type move struct{ from, to Origin }

// regrow corrects the origins of common lines. It also follows those of the moves that are part of a block.
// It reports whether it may have changed any.
func regrow(pairs []Pair, carried []Carried, moves []move) (changed bool) {
	g := regrowth{
		pairs: pairs, carried: carried, repeats: repeatsOf(pairs),
		grown: make(lineSet, len(pairs)), taken: make(lineSet, len(pairs)),
	}
	stock := map[int][]bool{}
	for _, m := range moves {
		if !g.isBlock(m) || !g.isDistinct(m) {
			continue
		}
		if stock[m.to.File] == nil {
			stock[m.to.File] = Stock(pairs[m.to.File].New)
		}
		// An import does not take its neighbours along: the file that it left may still need them.
		if !stock[m.to.File][m.to.Line] {
			carried[m.to.File].Origins[m.to.Line] = m.from
			carried[m.from.File].Kept[m.from.Line] = true
			changed = true
		}
	}
	var heads, others []move
	for f := range pairs {
		// Unless some run could grow, there is no need to count lines.
		if g.hasLooseEnd(f) {
			heads, others = g.addDistinctLines(heads, others, f)
		}
	}
	if len(heads)+len(others) == 0 {
		return changed
	}
	// Further down in a paragraph, a line may be distinct only because its likes are gone.
	g.growAll(heads)
	g.growAll(others)
	g.dropDisplaced()
	return true
}

func (g *regrowth) growAll(anchors []move) {
	anchors = slices.DeleteFunc(anchors, func(m move) bool { return !g.isTied(m) || (g.taken.has(m.from) && !g.grown.has(m.to)) })
	for _, grow := range []func(move){g.tie, g.growToOpening, g.growDown, g.growUp} {
		for _, m := range anchors {
			grow(m)
		}
	}
}

// leadsParagraph reports whether a line is in a run that starts a paragraph, and says something there.
func (g *regrowth) leadsParagraph(m move) bool {
	m = g.start(m)
	next, ok := g.below(m)
	return !g.isFragment(m) && ok && Significant(g.newKey(next))
}

func (o Origin) plus(lines int) Origin { return Origin{o.File, o.Line + lines} }

func (m move) plus(lines int) move { return move{m.from.plus(lines), m.to.plus(lines)} }

func (g *regrowth) exists(m move) bool {
	return min(m.from.Line, m.to.Line) >= 0 && m.from.Line < len(g.pairs[m.from.File].Old) && m.to.Line < len(g.pairs[m.to.File].New)
}

func (g *regrowth) oldKey(m move) string { return g.pairs[m.from.File].Old[m.from.Line] }

func (g *regrowth) newKey(m move) string { return g.pairs[m.to.File].New[m.to.Line] }

func (g *regrowth) equal(m move) bool { return g.exists(m) && sameUnstyled(g.oldKey(m), g.newKey(m)) }

func (g *regrowth) isTied(m move) bool {
	return g.exists(m) && g.carried[m.to.File].Origins[m.to.Line] == m.from
}

func (g *regrowth) isFree(m move) bool { return !g.grown.has(m.to) && !g.taken.has(m.from) }

// isDistinct reports whether both ends of a move are the only lines of their files with that text.
func (g *regrowth) isDistinct(m move) bool {
	return g.equal(m) && Significant(g.newKey(m)) && !g.repeats.inEither(m)
}

// addDistinctLines sorts the distinct lines of a file that have an origin by whether they lead a paragraph.
func (g *regrowth) addDistinctLines(heads, others []move, f int) ([]move, []move) {
	origins := g.carried[f].Origins
	heads = slices.Grow(heads, len(origins))
	for j, from := range origins {
		switch m := (move{from, Origin{f, j}}); {
		case from.File == None || !g.isDistinct(m):
		case g.leadsParagraph(m):
			heads = append(heads, m)
		default:
			others = append(others, m)
		}
	}
	return heads, others
}

// hasLooseEnd reports whether any run of a file could go on further than it does.
func (g *regrowth) hasLooseEnd(f int) bool {
	origins := g.carried[f].Origins
	followsAbove := false
	for j, from := range origins {
		isFollowed := j+1 < len(origins) && origins[j+1] == from.plus(1)
		insideRun := followsAbove && isFollowed
		followsAbove = isFollowed
		if insideRun || from.File == None {
			continue
		}
		m := move{from, Origin{f, j}}
		if next, ok := g.below(m); ok && !g.isTied(next) {
			return true
		}
		if above := m.plus(-1); !g.isTied(above) && g.equal(above) && g.newKey(above) != "" && (g.grown.has(m.to) || g.opening(m) > 0) {
			return true
		}
	}
	return false
}

// below returns the pair of lines that continues a run. Inside a paragraph, it steps over the lines that were edited.
func (g *regrowth) below(m move) (move, bool) {
	next := m.plus(1)
	if g.isTied(next) || g.equal(next) {
		return next, true
	}
	if g.newKey(m) == "" {
		return next, false
	}
	from := g.pairs[m.from.File].Old
	to := g.pairs[m.to.File].New
	removed := countWhile(next.from.Line, from, func(i int) bool { return !g.carried[m.from.File].Kept[i] })
	fresh := countWhile(next.to.Line, to, func(j int) bool { return g.carried[m.to.File].Origins[j].File == None })
	for skipped := 1; skipped <= removed+fresh; skipped++ {
		for n := max(0, skipped-fresh); n <= min(skipped, removed); n++ {
			after := move{next.from.plus(n), next.to.plus(skipped - n)}
			if g.isTied(after) || g.equal(after) {
				return after, true
			}
		}
	}
	return next, false
}

// countWhile counts the significant lines from an index on that were changed, as far as an edit may reach.
func countWhile(start int, text Text, changed func(int) bool) int {
	const longestEdit = 12
	n := 0
	for n < longestEdit && start+n < len(text) && changed(start+n) && Significant(text[start+n]) {
		n++
	}
	return n
}

// opening returns how many equal lines stand between a line and the start of its paragraph in both versions, or 0.
func (g *regrowth) opening(m move) int {
	const longestOpening = 4
	for n := 1; n <= longestOpening+1 && g.equal(m.plus(-n)); n++ {
		if g.newKey(m.plus(-n)) == "" {
			return n - 1
		}
	}
	return 0
}

// isBlock reports whether a line has moved with enough of its neighbours.
// A run that ends something else in each version needs more, and in its own paragraph.
func (g *regrowth) isBlock(m move) bool {
	m = g.start(m)
	isFragment := g.isFragment(m)
	needed := MinMove
	if isFragment {
		needed = longestIdiom + 1
	}
	for ok := true; ok && needed > 0; m, ok = g.below(m) {
		if isFragment && g.newKey(m) == "" {
			break
		}
		if Significant(g.newKey(m)) {
			needed--
		}
	}
	return needed == 0
}

// isFragment reports whether the run that starts at a line stands below different significant lines in the two versions.
func (g *regrowth) isFragment(start move) bool {
	above := start.plus(-1)
	return g.exists(above) && Significant(g.oldKey(above)) && Significant(g.newKey(above))
}

// start returns the first of the equal lines above a line. Above a blank line stands the end of something else.
func (g *regrowth) start(m move) move {
	for n := 0; n < longestCommon && g.equal(m.plus(-1)) && g.newKey(m.plus(-1)) != ""; n++ {
		m = m.plus(-1)
	}
	return m
}

func (g *regrowth) tie(m move) {
	origins := g.carried[m.to.File].Origins
	if was := origins[m.to.Line]; was.File != None && !g.taken.has(was) {
		g.carried[was.File].Kept[was.Line] = false
	}
	origins[m.to.Line] = m.from
	g.carried[m.from.File].Kept[m.from.Line] = true
	g.grown.add(m.to)
	g.taken.add(m.from)
}

func (g *regrowth) growToOpening(m move) {
	if !g.isFree(m.plus(-1)) {
		return
	}
	opening := g.opening(m)
	for n := 1; n <= opening && g.isFree(m.plus(-n)); n++ {
		g.tie(m.plus(-n))
	}
}

func (g *regrowth) growDown(m move) {
	for next, ok := g.below(m); ok && g.isFree(next); next, ok = g.below(m) {
		if next != m.plus(1) && !g.isTied(next) && g.isKeptFurtherDown(next) {
			return // Past an edit, one guess is as good as the diff's.
		}
		g.tie(next)
		m = next
	}
}

// isKeptFurtherDown reports whether a later line of the same paragraph has a move's old line, with more code below it.
func (g *regrowth) isKeptFurtherDown(m move) bool {
	const reach = 3 * longestCommon
	text := g.pairs[m.to.File].New
	end := min(len(text), m.to.Line+reach)
	for m.to.Line < end && text[m.to.Line] != "" && !g.isTied(m) {
		m.to.Line++
	}
	for m = m.plus(1); g.isTied(m.plus(-1)) && g.isTied(m) && g.newKey(m.plus(-1)) != ""; m = m.plus(1) {
		if Significant(g.newKey(m)) {
			return true
		}
	}
	return false
}

// growUp stops at a blank line, which ends something else.
func (g *regrowth) growUp(m move) {
	for m = m.plus(-1); g.equal(m) && g.newKey(m) != "" && g.isFree(m); m = m.plus(-1) {
		g.tie(m)
	}
}

// dropDisplaced makes the lines fresh whose old line another has taken. Parts of a split line keep theirs.
func (g *regrowth) dropDisplaced() {
	for f, c := range g.carried {
		for j, from := range c.Origins {
			switch {
			case from.File == None || g.grown.has(Origin{f, j}):
			case g.taken.has(from) && (j == 0 || c.Origins[j-1] != from):
				c.Origins[j] = Origin{None, None}
			default:
				g.carried[from.File].Kept[from.Line] = true
			}
		}
	}
}
