package lines

import (
	"slices"
	"strings"
)

// reflowReach is how many new lines are tried as the start of one old line's new layout.
const reflowReach = 200

// Alignment relates two versions of one file.
type Alignment struct {
	Mapping Mapping
	// Kept marks the old lines that live on, alone or joined to another.
	Kept []bool
}

// Align is [Diff] that also sees through layout.
// A joined line maps to the old line that gives it most of its text.
func Align(old, new Text) Alignment {
	aligned, _ := alignStrict(old, new)
	aligned.restyle(old, new, aligned.Mapping.Fresh())
	carried := []Carried{{Origins: make([]Origin, len(new)), Kept: aligned.Kept}}
	take(carried, 0, aligned)
	regrow([]Pair{{Old: old, New: new}}, carried, nil)
	for j, origin := range carried[0].Origins {
		aligned.Mapping[j] = origin.Line
	}
	return aligned
}

// alignStrict sees only through lines that were joined or split. It also reports whether the text was too repetitive for a plain diff.
func alignStrict(old, new Text) (aligned Alignment, repetitive bool) {
	aligned = Alignment{Mapping: Unmatched(len(new)), Kept: make([]bool, len(old))}
	d := differ{old: old, new: new, mapping: aligned.Mapping, repetitive: &repetitive}
	d.match(region{0, len(old), 0, len(new)}, 0)
	for _, r := range gaps(d.mapping, d.mapping.Fresh(), new, len(old)) {
		oldPart := old[r.oldStart:r.oldEnd]
		newPart := new[r.newStart:r.newEnd]
		if !slices.ContainsFunc(newPart, Significant) || !mayHaveGroups(oldPart, newPart) {
			continue
		}
		if groups := findGroups(r, flatten(oldPart), flatten(newPart)); len(groups) > 0 {
			d.regroup(r, groups, aligned.Kept)
		}
	}
	aligned.markKept()
	return aligned, repetitive
}

func (a Alignment) markKept() {
	for _, i := range a.Mapping {
		if i != None {
			a.Kept[i] = true
		}
	}
}

// gaps returns the regions between matched lines that have old lines, and a new one without a counterpart.
// A formatter makes lone brackets, which a diff may have matched, so only significant lines bound a region.
func gaps(mapping Mapping, fresh []int, new Text, oldLength int) []region {
	return gapsBetween(0, mapping, fresh, new, oldLength)
}

// gapsBetween is [gaps] where only lines of some length bound a region.
func gapsBetween(shortest int, mapping Mapping, fresh []int, new Text, oldLength int) []region {
	isBound := func(j int) bool { return mapping[j] != None && len(new[j]) >= shortest && Significant(new[j]) }
	var found []region
	done := 0
	for _, j := range fresh {
		if j < done {
			continue
		}
		r := region{oldEnd: oldLength, newStart: j, newEnd: j}
		for r.newStart > 0 && !isBound(r.newStart-1) {
			r.newStart--
		}
		for r.newEnd < len(new) && !isBound(r.newEnd) {
			r.newEnd++
		}
		if r.newStart > 0 {
			r.oldStart = mapping[r.newStart-1] + 1
		}
		if r.newEnd < len(new) {
			r.oldEnd = mapping[r.newEnd]
		}
		if r.oldStart < r.oldEnd {
			found = append(found, r)
		}
		done = r.newEnd
	}
	return found
}

// group is a stretch that holds the same text in different lines.
type group struct {
	region
	// sources gives each of its new lines an old one, counted from its start.
	sources []int
}

// regroup matches a region anew, round the groups in it.
func (d *differ) regroup(r region, groups []group, kept []bool) {
	copy(d.mapping[r.newStart:r.newEnd], Unmatched(r.newEnd-r.newStart))
	rest := r
	for _, g := range groups {
		d.match(region{rest.oldStart, g.oldStart, rest.newStart, g.newStart}, 0)
		for n, i := range g.sources {
			d.mapping[g.newStart+n] = g.oldStart + i
		}
		for i := g.oldStart; i < g.oldEnd; i++ {
			kept[i] = true
		}
		rest.oldStart = g.oldEnd
		rest.newStart = g.newEnd
	}
	d.match(rest, 0)
}

// flat is a line without what a line break adds or takes away.
type flat struct{ comment, text string }

func flatten(text Text) []flat {
	flats := make([]flat, len(text))
	for i, key := range text {
		flats[i].comment = commentMarker(key)
		flats[i].text = without(strings.TrimSuffix(key[len(flats[i].comment):], `\`), " ,")
	}
	return flats
}

func commentMarker(key string) string {
	switch {
	case strings.HasPrefix(key, "///"):
		return key[:3]
	case strings.HasPrefix(key, "//"), strings.HasPrefix(key, "--"):
		return key[:2]
	case strings.HasPrefix(key, "#"), strings.HasPrefix(key, "*"):
		return key[:1]
	}
	return ""
}

// mayHaveGroups spares most regions the search: a group starts with two different lines, of which one goes on where the other ends.
func mayHaveGroups(old, new Text) bool {
	const mostPairs = 1 << 12
	isLarge := len(old)*len(new) > mostPairs
	for _, key := range old {
		mayStartGroup := func(other string) bool { return other != "" && other != key && startAlike(key, other) }
		if Significant(key) && (isLarge || slices.ContainsFunc(new, mayStartGroup)) {
			return true
		}
	}
	return false
}

// startAlike reports whether one key is the start of another, but for what [flatten] drops.
func startAlike(a, b string) bool {
	for a != "" && b != "" {
		switch {
		case a[0] == b[0]:
			a = a[1:]
			b = b[1:]
		case a[0] == ' ' || a[0] == ',' || a == `\`:
			a = a[1:]
		case b[0] == ' ' || b[0] == ',' || b == `\`:
			b = b[1:]
		default:
			return false
		}
	}
	return true
}

// findGroups returns the groups of a region in order, given its lines.
func findGroups(r region, old, new []flat) []group {
	var groups []group
	next := 0
	for i := 0; i < len(old); i++ {
		if !Significant(old[i].text) {
			continue
		}
		for j := next; j < min(len(new), next+reflowReach); j++ {
			oldCount, newCount := sameText(old[i:], new[j:])
			if oldCount+newCount <= 2 {
				continue
			}
			at := region{r.oldStart + i, r.oldStart + i + oldCount, r.newStart + j, r.newStart + j + newCount}
			groups = append(groups, group{at, mainSources(old[i:i+oldCount], new[j:j+newCount])})
			i += oldCount - 1
			next = j + newCount
			break
		}
	}
	return groups
}

// sameText returns the fewest leading lines of each side that spell the same text, or zeros.
func sameText(old, new []flat) (oldCount, newCount int) {
	comment := old[0].comment
	if new[0].comment != comment || new[0].text == "" {
		return 0, 0
	}
	// Outside a comment, a marker that starts a later line is an operator.
	spell := func(f flat) string { return strings.TrimPrefix(f.comment, comment) + f.text }
	a := old[0].text
	b := new[0].text
	oldCount = 1
	newCount = 1
	for {
		n := min(len(a), len(b))
		if a[:n] != b[:n] {
			return 0, 0
		}
		a = a[n:]
		b = b[n:]
		switch {
		case a == "" && b == "":
			return oldCount, newCount
		case a == "" && oldCount < len(old):
			a = spell(old[oldCount])
			oldCount++
		case b == "" && newCount < len(new):
			b = spell(new[newCount])
			newCount++
		default:
			return 0, 0
		}
	}
}

// mainSources gives each new line the old line that overlaps it most.
func mainSources(old, new []flat) []int {
	sources := make([]int, len(new))
	i := 0
	left := len(old[0].text)
	for j, line := range new {
		sources[j] = i
		need := len(line.text)
		most := 0
		for {
			taken := min(need, left)
			if taken > most {
				sources[j] = i
				most = taken
			}
			need -= taken
			left -= taken
			if need == 0 || i+1 == len(old) {
				break
			}
			i++
			left = len(old[i].text)
		}
	}
	return sources
}
