package lines

import (
	"slices"
	"strings"
)

// A run that starts in the middle of other changed lines is a fragment, and may be an idiom that was typed again.
const (
	// longestIdiom is the most significant lines of a fragment on both sides that may be chance.
	longestIdiom = 4
	// longestCommon is the same for a fragment on either side, if its files repeat every line of it.
	longestCommon = 12
)

// Move gives fresh lines an origin where they repeat a block of removed lines, and not by chance.
func Move(pairs []Pair, carried []Carried) {
	repeats := repeatsOf(pairs)
	moveBlocks(pairs, carried, func(b block) bool {
		cutOld, cutNew := startsMidway(pairs, carried, b.from, b.to)
		switch {
		case b.significant > longestCommon || (!cutOld && !cutNew):
			return true
		case b.significant <= longestIdiom && cutOld && cutNew:
			return false
		}
		new := pairs[b.to.File].New
		return slices.ContainsFunc(b.pairs, func(p pair) bool {
			return Significant(new[p.new]) && !repeats.inEither(move{Origin{b.from.File, p.old}, Origin{b.to.File, p.new}})
		})
	})
}

// compareChanged looks up the fresh lines among the removed ones, which spares most changes the search for moves.
func (c *carrier) compareChanged() {
	keys, places := c.removedLines()
	removed := indexOf(keys)
	defer removed.release()
	isRepeated := removed.repeated()
	c.moves = nil
	c.mayHaveMoves = false
	c.mayHaveBlocks = false
	for f := 0; f < len(c.pairs) && len(keys) > 0; f++ {
		inARow := 0
		for _, j := range c.fresh[f] {
			key := c.pairs[f].New[j]
			if !Significant(key) {
				continue
			}
			n := removed.find(Unstyled(key))
			if n == None {
				inARow = 0
				continue
			}
			inARow++
			c.mayHaveMoves = true
			c.mayHaveBlocks = c.mayHaveBlocks || inARow == MinMove
			if !isRepeated[n] {
				c.moves = append(c.moves, move{places[n], Origin{f, j}})
			}
		}
	}
}

// removedLines returns the significant ones, by their [Unstyled] keys.
func (c *carrier) removedLines() (keys Text, places []Origin) {
	for f, p := range c.pairs {
		for _, i := range c.removed[f] {
			if Significant(p.Old[i]) {
				keys = append(keys, Unstyled(p.Old[i]))
				places = append(places, Origin{f, i})
			}
		}
	}
	return keys, places
}

// startsMidway reports, for each side, whether a changed significant line stands just above a run.
func startsMidway(pairs []Pair, carried []Carried, from, to Origin) (old, new bool) {
	i := from.Line - 1
	j := to.Line - 1
	old = i >= 0 && Significant(pairs[from.File].Old[i]) && !carried[from.File].Kept[i]
	new = j >= 0 && Significant(pairs[to.File].New[j]) && carried[to.File].Origins[j].File == None
	return old, new
}

// Counts says how often a text has each line, by its [Unstyled] key.
func Counts(text Text) map[string]int {
	counts := make(map[string]int, len(text))
	for _, key := range text {
		counts[Unstyled(key)]++
	}
	return counts
}

// dropChance forgets the renames and moves between two files that share too little to tell, unless stock lines are all there is.
// It reports whether it forgot any.
func dropChance(pairs []Pair, carried []Carried) (dropped bool) {
	if len(pairs) == 1 {
		return false
	}
	for f, p := range pairs {
		shared := map[int][]int{}
		for j, origin := range carried[f].Origins {
			if origin.File != None && origin.File != f {
				shared[origin.File] = append(shared[origin.File], j)
			}
		}
		if len(shared) == 0 {
			continue
		}
		stock := Stock(p.New)
		onlyStock := !slices.Contains(stock, false)
		for from, indexes := range shared {
			isReal := CountOwn(stock, indexes) > 0
			if isReal && from == carried[f].Base {
				isReal = isRename(pairs[from].Old, p.New, carried[f].mappingTo(from), indexes)
			}
			if isReal || (onlyStock && !slices.Contains(Stock(pairs[from].Old), false)) {
				continue
			}
			for _, j := range indexes {
				carried[from].Kept[carried[f].Origins[j].Line] = false
				carried[f].Origins[j] = Origin{None, None}
			}
			if carried[f].Base == from {
				carried[f].Base = f
			}
			dropped = true
		}
	}
	return dropped
}

// isRename reports whether two files share more than stock lines and idioms. One line is enough only in a tiny file.
func isRename(old, new Text, mapping Mapping, shared []int) bool {
	own := CountOwn(Stock(new), WithoutIdioms(old, new, mapping, shared))
	smaller := min(ownLines(old), ownLines(new))
	return own > 1 || (own == 1 && smaller <= 2)
}

// moveShort follows runs that are too short for [Move], where they are all
// that one place lost and all that another gained, and no other place lost the same.
func (c *carrier) moveShort() {
	type run struct {
		file  int
		lines []int
	}
	removed := map[string][]run{}
	for f, p := range c.pairs {
		for _, block := range Blocks(c.removed[f]) {
			if key, significant := shortRun(p.Old, block); key != "" {
				removed[key] = append(removed[key], run{f, significant})
			}
		}
	}
	for f := 0; f < len(c.pairs) && len(removed) > 0; f++ {
		text := c.pairs[f].New
		for _, block := range Blocks(c.fresh[f]) {
			key, significant := shortRun(text, block)
			if len(removed[key]) != 1 || CountOwn(Stock(text), significant) == 0 {
				continue
			}
			from := removed[key][0]
			delete(removed, key)
			for n, j := range significant {
				c.carried[f].Origins[j] = Origin{from.file, from.lines[n]}
				c.carried[from.file].Kept[from.lines[n]] = true
			}
		}
	}
}

// MayHaveMoved reports whether enough of some fresh lines for a block or a short run have [Unstyled] keys that one other file lost.
func MayHaveMoved(text Text, fresh []int, lost map[string]bool) bool {
	isNew := func(j int) bool { return Significant(text[j]) && !lost[Unstyled(text[j])] }
	for _, block := range Blocks(fresh) {
		if key, _ := shortRun(text, block); key != "" && !slices.ContainsFunc(block, isNew) {
			return true
		}
	}
	run := 0
	for _, j := range fresh {
		if isNew(j) {
			run = 0
		} else if Significant(text[j]) {
			run++
		}
		if run == MinMove {
			return true
		}
	}
	return false
}

// shortRun returns the text and the significant lines of a block that has one or two, and says enough to be told from others.
func shortRun(text Text, block []int) (key string, significant []int) {
	if text.CountSignificant(block) >= MinMove {
		return "", nil
	}
	keys := make([]string, 0, MinMove)
	for _, i := range block {
		if Significant(text[i]) {
			significant = append(significant, i)
			keys = append(keys, text[i])
		}
	}
	key = strings.Join(keys, "\n")
	if len(key) < renameWeight {
		return "", nil
	}
	return key, significant
}

// moveRestyled follows the blocks that were moved and restyled at once.
func moveRestyled(pairs []Pair, carried []Carried) {
	hasFresh := func(c Carried) bool { return slices.Contains(c.Origins, Origin{None, None}) }
	hasRemoved := func(c Carried) bool { return slices.Contains(c.Kept, false) }
	if !slices.ContainsFunc(carried, hasFresh) || !slices.ContainsFunc(carried, hasRemoved) {
		return
	}
	bare := make([]Pair, len(pairs))
	for f, p := range pairs {
		bare[f] = Pair{Old: unstyledAt(p.Old, carried[f].Removed()), New: unstyledAt(p.New, carried[f].Fresh())}
	}
	Move(bare, carried)
}

// unstyledAt returns a text in which some lines have one kind of quote, and no semicolon at their end.
func unstyledAt(text Text, indexes []int) Text {
	if !slices.ContainsFunc(indexes, func(i int) bool { return isStyled(text[i]) }) {
		return text
	}
	text = slices.Clone(text)
	for _, i := range indexes {
		text[i] = Unstyled(text[i])
	}
	return text
}

// unstyled is [unstyledAt] for all lines.
func unstyled(text Text) Text {
	first := slices.IndexFunc(text, isStyled)
	if first < 0 {
		return text
	}
	text = slices.Clone(text)
	for i := first; i < len(text); i++ {
		text[i] = Unstyled(text[i])
	}
	return text
}

func isStyled(key string) bool {
	return key != "" && (key[0] == ';' || key[len(key)-1] == ';' || strings.IndexByte(key, '\'') >= 0)
}

// Unstyled returns a key with one kind of quote, and no semicolon at its ends.
func Unstyled(key string) string {
	if !isStyled(key) {
		return key
	}
	return strings.Trim(strings.ReplaceAll(key, "'", `"`), ";")
}

func sameUnstyled(a, b string) bool { return a == b || Unstyled(a) == Unstyled(b) }
