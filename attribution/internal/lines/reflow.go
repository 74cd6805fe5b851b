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

// Align is [Diff] that also sees through lines that were joined or split.
// A joined line maps to the old line that gives it most of its text.
func Align(old, new Text) Alignment {
	d := differ{old: old, new: new, mapping: Diff(old, new)}
	kept := make([]bool, len(old))
	// A formatter makes lone brackets, which the diff may have matched: only significant lines bound a region.
	r := region{}
	for j := 0; j <= len(new); j++ {
		r.oldEnd = len(old)
		r.newEnd = j
		if j < len(new) {
			r.oldEnd = d.mapping[j]
			if r.oldEnd == None || !Significant(new[j]) {
				continue
			}
		}
		if r.oldStart < r.oldEnd && r.newStart < r.newEnd {
			d.reflow(r, kept)
		}
		r.oldStart = r.oldEnd + 1
		r.newStart = j + 1
	}
	for _, i := range d.mapping {
		if i != None {
			kept[i] = true
		}
	}
	return Alignment{Mapping: d.mapping, Kept: kept}
}

func (d differ) reflow(r region, kept []bool) {
	if !slices.ContainsFunc(d.old[r.oldStart:r.oldEnd], Significant) || !slices.ContainsFunc(d.new[r.newStart:r.newEnd], Significant) {
		return
	}
	old := flatten(d.old[r.oldStart:r.oldEnd])
	new := flatten(d.new[r.newStart:r.newEnd])
	groups := findGroups(old, new)
	if len(groups) == 0 {
		return
	}
	copy(d.mapping[r.newStart:r.newEnd], Unmatched(len(new)))
	rest := r
	for _, g := range groups {
		d.match(region{rest.oldStart, r.oldStart + g.oldStart, rest.newStart, r.newStart + g.newStart}, 0)
		for n, i := range mainSources(old[g.oldStart:g.oldEnd], new[g.newStart:g.newEnd]) {
			d.mapping[r.newStart+g.newStart+n] = r.oldStart + g.oldStart + i
		}
		rest.oldStart = r.oldStart + g.oldEnd
		rest.newStart = r.newStart + g.newEnd
		for i := r.oldStart + g.oldStart; i < rest.oldStart; i++ {
			kept[i] = true
		}
	}
	d.match(rest, 0)
}

// flat is a line without what a line break adds or takes away.
type flat struct{ comment, text string }

func flatten(text Text) []flat {
	flats := make([]flat, len(text))
	for i, key := range text {
		for _, marker := range []string{"///", "//", "#", "*", "--"} {
			if rest, ok := strings.CutPrefix(key, marker); ok {
				flats[i].comment = marker
				key = rest
				break
			}
		}
		flats[i].text = strings.ReplaceAll(strings.ReplaceAll(strings.TrimSuffix(key, `\`), " ", ""), ",", "")
	}
	return flats
}

// findGroups returns, in order, the stretches that hold the same text in different lines.
func findGroups(old, new []flat) []region {
	var groups []region
	next := 0
	for i := 0; i < len(old); i++ {
		if !Significant(old[i].text) {
			continue
		}
		for j := next; j < min(len(new), next+reflowReach); j++ {
			if oldCount, newCount := sameText(old[i:], new[j:]); oldCount+newCount > 2 {
				groups = append(groups, region{i, i + oldCount, j, j + newCount})
				i = i + oldCount - 1
				next = j + newCount
				break
			}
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
	for oldCount, newCount = 1, 1; ; {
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
		for need, most := len(line.text), 0; ; i, left = i+1, len(old[i+1].text) {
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
		}
	}
	return sources
}
