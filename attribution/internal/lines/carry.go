package lines

import (
	"cmp"
	"slices"
)

const (
	// MinMove is the fewest significant lines that count as a moved block.
	MinMove = 3
	// maxPlaces bounds the places that are tried for one line.
	maxPlaces = 16
	// renameWeight is how many shared characters make a new file the heir of a deleted one.
	renameWeight = 24
)

// Pair is one file before and after a change.
type Pair struct {
	Old, New         Text
	Created, Deleted bool
}

// Origin is a line of the old text of a pair. Both are [None] for a new line.
type Origin struct{ File, Line int }

// Carried is what a change did to one [Pair].
type Carried struct {
	// Origins has one entry for each new line.
	Origins []Origin
	// Kept marks the old lines that live on, in any file.
	Kept []bool
	// Base is the pair whose old text this file continues: itself, or the one it was renamed from.
	Base int
	// Strict marks the new lines that have an origin by spacing, line breaks, renames and
	// blocks alone. The first release checks records by those, so that matching must not change.
	Strict []bool
}

// Fresh lists the new lines that come from nowhere.
func (c Carried) Fresh() []int { return indexesOf(c.Origins, Origin{None, None}) }

// mappingTo returns the origins that lie in one file.
func (c Carried) mappingTo(file int) Mapping {
	mapping := Unmatched(len(c.Origins))
	for j, origin := range c.Origins {
		if origin.File == file {
			mapping[j] = origin.Line
		}
	}
	return mapping
}

// Removed lists the old lines that are gone.
func (c Carried) Removed() []int { return unmarked(c.Kept) }

// Carry follows lines through a change of several files: in place, through a
// change of layout, with a renamed file, and in moved blocks.
func Carry(pairs []Pair) []Carried {
	c := carrier{pairs: pairs, carried: make([]Carried, len(pairs))}
	for f, p := range pairs {
		c.carried[f] = Carried{Origins: make([]Origin, len(p.New)), Kept: make([]bool, len(p.Old))}
	}
	aligned := make([]Alignment, len(pairs))
	repetitive := make([]bool, len(pairs))
	for f, base := range bases(pairs) {
		c.carried[f].Base = base
		aligned[f], repetitive[f] = alignStrict(pairs[base].Old, pairs[f].New)
		take(c.carried, f, aligned[f])
	}
	c.listChanged()
	isStale := c.mayHaveBlocks
	if c.mayHaveBlocks {
		moveBlocks(pairs, c.carried, func(block) bool { return true })
	}
	for f, one := range c.carried {
		c.carried[f].Strict = strictLines(one.Origins, repetitive[f])
		if aligned[f].restyle(pairs[one.Base].Old, pairs[f].New, c.fresh[f]) {
			isStale = true
		}
	}
	if isStale {
		c.startOver(aligned)
	}
	c.findMoves()
	return c.carried
}

// carrier is the work of [Carry].
type carrier struct {
	pairs   []Pair
	carried []Carried
	// fresh and removed list the changed lines of each pair. Most steps change none, so they are listed again only after one has.
	fresh, removed [][]int
	// moves pairs the fresh significant lines with those that are removed once, in any style.
	moves []move
	// mayHaveMoves is set if any fresh line repeats a removed one, and mayHaveBlocks if enough in a row do.
	mayHaveMoves, mayHaveBlocks bool
}

func (c *carrier) listChanged() {
	c.fresh = make([][]int, len(c.pairs))
	c.removed = make([][]int, len(c.pairs))
	for f, one := range c.carried {
		c.fresh[f] = one.Fresh()
		c.removed[f] = one.Removed()
	}
	c.compareChanged()
}

func strictLines(origins []Origin, repetitive bool) []bool {
	strict := make([]bool, len(origins))
	if !repetitive {
		for j, origin := range origins {
			strict[j] = origin.File != None
		}
	}
	return strict
}

// startOver forgets the moves that were found, since what is fresh and what is removed has changed.
func (c *carrier) startOver(aligned []Alignment) {
	for _, one := range c.carried {
		clear(one.Kept)
	}
	for f := range c.carried {
		take(c.carried, f, aligned[f])
	}
	c.listChanged()
}

func (c *carrier) findMoves() {
	if regrow(c.pairs, c.carried, c.moves) {
		c.listChanged()
	}
	if c.mayHaveBlocks {
		Move(c.pairs, c.carried)
		moveRestyled(c.pairs, c.carried)
	}
	dropped := dropChance(c.pairs, c.carried)
	if dropped || c.mayHaveBlocks {
		c.listChanged()
	}
	if c.mayHaveMoves {
		c.moveShort()
	}
}

// take sets the origins of a file from its alignment with its base.
func take(carried []Carried, f int, aligned Alignment) {
	base := carried[f].Base
	origins := carried[f].Origins
	for j, i := range aligned.Mapping {
		origins[j] = Origin{base, i}
		if i == None {
			origins[j].File = None
		}
	}
	kept := carried[base].Kept[:len(aligned.Kept)]
	for i, isKept := range aligned.Kept {
		kept[i] = kept[i] || isKept
	}
}

// bases pairs each created file with the deleted file that shares most with it.
func bases(pairs []Pair) []int {
	base := make([]int, len(pairs))
	holders := map[string][]int{}
	sizes := make([]int, len(pairs))
	for f, p := range pairs {
		base[f] = f
		if p.Deleted {
			for key := range significantKeys(p.Old) {
				holders[key] = append(holders[key], f)
				sizes[f]++
			}
		}
	}
	var links []link
	for f, p := range pairs {
		if p.Created && len(holders) > 0 {
			links = append(links, likelyRenames(f, significantKeys(p.New), holders, sizes)...)
		}
	}
	slices.SortFunc(links, func(a, b link) int {
		return cmp.Or(b.weight-a.weight, a.differing-b.differing, a.from-b.from, a.to-b.to)
	})
	taken := map[int]bool{}
	for _, l := range links {
		if base[l.to] == l.to && !taken[l.from] {
			base[l.to] = l.from
			taken[l.from] = true
		}
	}
	return base
}

type link struct{ from, to, shared, weight, differing int }

func likelyRenames(to int, keys map[string]bool, holders map[string][]int, sizes []int) []link {
	found := map[int]link{}
	for key := range keys {
		// A line that many files hold is boilerplate, and tells none of them apart.
		if len(holders[key]) > 8*maxPlaces {
			continue
		}
		for _, from := range holders[key] {
			found[from] = link{from: from, to: to, shared: found[from].shared + 1, weight: found[from].weight + len(key)}
		}
	}
	var links []link
	for from, l := range found {
		if l.weight >= renameWeight || 2*l.shared > min(len(keys), sizes[from]) {
			l.differing = len(keys) + sizes[from] - 2*l.shared
			links = append(links, l)
		}
	}
	return links
}

func significantKeys(text Text) map[string]bool {
	keys := make(map[string]bool, len(text))
	for _, key := range text {
		if Significant(key) {
			keys[key] = true
		}
	}
	return keys
}

// moveBlocks gives fresh lines an origin where they repeat a block of removed lines that accept takes.
func moveBlocks(pairs []Pair, carried []Carried, accept func(block) bool) {
	removed := map[string][]Origin{}
	for f, p := range pairs {
		for _, i := range carried[f].Removed() {
			if key := p.Old[i]; Significant(key) {
				removed[key] = append(removed[key], Origin{f, i})
			}
		}
	}
	for f, p := range pairs {
		origins := carried[f].Origins
		for j := 0; j < len(origins) && len(removed) > 0; j++ {
			if origins[j].File != None {
				continue
			}
			var best block
			places := removed[p.New[j]]
			for len(places) > 0 && carried[places[0].File].Kept[places[0].Line] {
				places = places[1:]
				removed[p.New[j]] = places
			}
			for _, at := range places[:min(len(places), maxPlaces)] {
				b := growBlock(pairs, carried, at, Origin{f, j})
				if b.significant > best.significant && b.significant >= MinMove && accept(b) {
					best = b
				}
			}
			for _, moved := range best.pairs {
				carried[f].Origins[moved.new] = Origin{best.from.File, moved.old}
				carried[best.from.File].Kept[moved.old] = true
			}
		}
	}
}

type block struct {
	// from and to are its first line, before and after.
	from, to    Origin
	significant int
	pairs       []pair
}

// growBlock steps over blank lines, and over brackets that the diff matched by chance.
func growBlock(pairs []Pair, carried []Carried, from, to Origin) block {
	old := pairs[from.File].Old
	new := pairs[to.File].New
	free := func(i, j int) bool { return !carried[from.File].Kept[i] && carried[to.File].Origins[j].File == None }
	b := block{from: from, to: to}
	var tail []pair
	for i, j := from.Line, to.Line; i < len(old) && j < len(new); {
		switch {
		case old[i] == new[j] && Significant(old[i]) && free(i, j):
			b.pairs = append(append(b.pairs, tail...), pair{i, j})
			b.significant++
			tail = nil
			i++
			j++
		case old[i] == new[j] && !Significant(old[i]):
			tail = append(tail, pair{i, j})
			i++
			j++
		case old[i] == "":
			i++
		case new[j] == "":
			j++
		default:
			i = len(old)
		}
	}
	if b.significant < MinMove {
		return b
	}
	// A diff may put a block's outer blanks and brackets at either end of it.
	end := b.pairs[len(b.pairs)-1]
	spare := fringe(old, from.Line, end.old, func(i int) bool { return !carried[from.File].Kept[i] })
	for _, j := range fringe(new, to.Line, end.new, func(j int) bool { return carried[to.File].Origins[j].File == None }) {
		if n := slices.IndexFunc(spare, func(i int) bool { return old[i] == new[j] }); n >= 0 {
			b.pairs = append(b.pairs, pair{spare[n], j})
			spare = slices.Delete(spare, n, n+1)
		}
	}
	return b
}

// fringe lists the free blanks and brackets just after and before a stretch of lines.
func fringe(text Text, first, last int, free func(int) bool) []int {
	var found []int
	for i := last + 1; i < len(text) && !Significant(text[i]) && free(i); i++ {
		found = append(found, i)
	}
	for i := first - 1; i >= 0 && !Significant(text[i]) && free(i); i-- {
		found = append(found, i)
	}
	return found
}
