package lines

import (
	"slices"
	"strings"
)

// restyler adds to an alignment the lines that a formatter changed in more than their spacing.
type restyler struct {
	old, new Text
	Alignment
	// found is set once a line has turned out to be restyled.
	found bool
}

// restyle sees through quotes, semicolons, a formatter's brackets, the order of imports and the spelling of a notebook's cell.
func (a Alignment) restyle(old, new Text) {
	if len(old) == 0 || !slices.Contains(a.Mapping, None) {
		return
	}
	s := &restyler{old: old, new: new, Alignment: a}
	for _, r := range gaps(a.Mapping, new, len(old)) {
		s.matchRegion(r)
	}
	if s.found && new.CountSignificant(a.Mapping.Fresh()) > 0 {
		// Where most lines were restyled, the few equal ones may have been paired wrongly.
		s.matchRegion(region{0, len(old), 0, len(new)})
	}
	s.matchImports()
	s.matchNotebook()
	if s.found {
		s.attachFiller()
	}
}

// take pairs two lines.
func (s *restyler) take(i, j int) {
	if s.Mapping[j] == None && s.old[i] != s.new[j] {
		s.found = true
	}
	s.Mapping[j] = i
	s.Kept[i] = true
}

// matchRegion pairs the lines of a region anew, by their bare text.
func (s *restyler) matchRegion(r region) {
	old := s.old[r.oldStart:r.oldEnd]
	new := s.new[r.newStart:r.newEnd]
	if !slices.Contains(s.Mapping[r.newStart:r.newEnd], None) {
		return
	}
	found := alignBare(old, new)
	for j, i := range found.Mapping {
		was := s.Mapping[r.newStart+j] - r.oldStart
		switch {
		case i != None:
			s.take(r.oldStart+i, r.newStart+j)
		case was >= 0 && was < len(old) && found.Kept[was] && old[was] == new[j]:
			s.Mapping[r.newStart+j] = None // Another line has its old one now.
		}
	}
	for i, kept := range found.Kept {
		s.Kept[r.oldStart+i] = s.Kept[r.oldStart+i] || kept
	}
}

// alignBare pairs single lines first, and then the runs that were joined or split.
// It pairs nothing unless a line's style has changed.
func alignBare(old, new Text) Alignment {
	found := Alignment{Mapping: Diff(mapKeys(old, bareOrBracket), mapKeys(new, bareOrBracket)), Kept: make([]bool, len(old))}
	restyled := false
	for j, i := range found.Mapping {
		switch {
		case i == None || old[i] == new[j]:
		case sameCode(old[i:i+1], new[j:j+1]):
			restyled = true
		default:
			found.Mapping[j] = None
		}
	}
	for _, r := range gaps(found.Mapping, new, len(old)) {
		groups := slices.DeleteFunc(findGroups(r, flattenBare(old, r.oldStart, r.oldEnd), flattenBare(new, r.newStart, r.newEnd)), func(g group) bool {
			return !sameCode(old[g.oldStart:g.oldEnd], new[g.newStart:g.newEnd])
		})
		if len(groups) > 0 {
			restyled = true
			differ{old: old, new: new, mapping: found.Mapping}.regroup(r, groups, found.Kept)
		}
	}
	if !restyled {
		return Alignment{}
	}
	found.markKept()
	return found
}

// bareOrBracket keeps a line of brackets apart from a blank one.
func bareOrBracket(key string) string {
	key = respelled(key)
	if Significant(key) {
		return strings.TrimLeft(Bare(key), "*-")
	}
	return Unstyled(key)
}

func flattenBare(text Text, start, end int) []flat {
	flats := flatten(mapKeys(text[start:end], respelled))
	for i := range flats {
		// A union that is split gains a bar before its first member.
		flats[i].text = strings.ReplaceAll(Bare(flats[i].text), "|", "")
	}
	return flats
}

func mapKeys(text Text, change func(string) string) Text {
	changed := make(Text, len(text))
	for i, key := range text {
		changed[i] = change(key)
	}
	return changed
}

// attachFiller gives the blanks and brackets that a formatter added to the line above them.
// Where someone also wrote new lines, it takes only closing brackets, and blanks below a restyled line.
func (s *restyler) attachFiller() {
	fresh := s.Mapping.Fresh()
	onlyLayout := s.new.CountSignificant(fresh) == 0
	for _, block := range Blocks(fresh) {
		above := block[0] - 1
		if above < 0 {
			continue
		}
		i := s.Mapping[above]
		afterRestyled := s.old[i] != s.new[above]
		onlyFiller := s.new.CountSignificant(block) == 0
		for _, j := range block {
			isLayout := onlyFiller && (onlyLayout || afterRestyled)
			if isCloser(s.new[j]) {
				isLayout = onlyFiller || afterRestyled
			}
			if !isLayout {
				break
			}
			s.Mapping[j] = i
		}
	}
}

func isCloser(key string) bool { return hasPrefix(key, ")", "]", "}") && !Significant(key) }
