package lines

import (
	"slices"
	"strings"
	"sync"
)

// shortestLandmark is the length from which equal lines are seldom paired by chance.
const shortestLandmark = 16

// restyler adds to an alignment the lines that a formatter changed in more than their spacing.
type restyler struct {
	old, new Text
	Alignment
	freshAtFirst []int
	// found is set once a line has turned out to be restyled, and changed once the alignment has been touched at all.
	found, changed bool
	// sniffed is the dialect of the texts, once it has been needed.
	sniffed                dialect
	oldLetters, newLetters lettering
}

var restylers = sync.Pool{New: func() any { return new(restyler) }}

func (s *restyler) release() {
	*s = restyler{oldLetters: s.oldLetters, newLetters: s.newLetters}
	restylers.Put(s)
}

func (s *restyler) dialect() dialect {
	if s.sniffed == 0 {
		s.sniffed = dialectOf(s.new)
	}
	return s.sniffed
}

// restyle sees through quotes, semicolons, a formatter's brackets, the order of imports and the spelling of a notebook's cell.
// It is given the fresh lines, and reports whether it may have changed the alignment.
func (a Alignment) restyle(old, new Text, fresh []int) (changed bool) {
	if len(old) == 0 || len(fresh) == 0 {
		return false
	}
	s := restylers.Get().(*restyler)
	defer s.release()
	s.old = old
	s.new = new
	s.Alignment = a
	s.freshAtFirst = fresh
	for _, r := range s.gaps(0) {
		s.matchRegion(r)
	}
	if s.found && new.CountSignificant(s.fresh()) > 0 {
		// Where most lines were restyled, the few equal ones may have been paired wrongly.
		s.matchRegion(region{0, len(old), 0, len(new)})
	}
	s.matchStretches()
	s.matchBrackets()
	s.matchImports()
	s.matchNotebook()
	if s.found {
		s.attachFiller()
	}
	return s.changed
}

func (s *restyler) fresh() []int {
	if s.changed {
		return s.Mapping.Fresh()
	}
	return s.freshAtFirst
}

func (s *restyler) gaps(shortest int) []region {
	return gapsBetween(shortest, s.Mapping, s.fresh(), s.new, len(s.old))
}

// take pairs two lines.
func (s *restyler) take(i, j int) {
	if s.Mapping[j] == None && s.old[i] != s.new[j] {
		s.found = true
	}
	s.Mapping[j] = i
	s.Kept[i] = true
	s.changed = true
}

// matchRegion pairs the lines of a region anew, by their bare text.
func (s *restyler) matchRegion(r region) {
	old := s.old[r.oldStart:r.oldEnd]
	new := s.new[r.newStart:r.newEnd]
	if !slices.Contains(s.Mapping[r.newStart:r.newEnd], None) || !s.mayBeRestyled(r) {
		return
	}
	found := s.sides(r).align()
	s.changed = s.changed || found.Mapping != nil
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

// sides returns the lines of a region.
func (s *restyler) sides(r region) sides {
	in := s.dialect()
	old := s.old[r.oldStart:r.oldEnd]
	new := s.new[r.newStart:r.newEnd]
	return sides{in: in, old: old, new: new, plainOld: in.respell(s.old, r.oldStart, r.oldEnd), plainNew: in.respell(s.new, r.newStart, r.newEnd)}
}

// matchStretches pairs the stretches that hold the same text throughout. A diff may have cut one up at a short line such as "</td>".
func (s *restyler) matchStretches() {
	for _, r := range s.gaps(shortestLandmark) {
		if !s.wasCutUp(r) || !s.hasSameLetters(r) {
			continue
		}
		for j, i := range s.sides(r).alignThroughout() {
			if i != None {
				s.take(r.oldStart+i, r.newStart+j)
			}
		}
	}
}

// wasCutUp reports whether a region has significant lines with and without a counterpart.
func (s *restyler) wasCutUp(r region) bool {
	hasFresh := false
	hasPaired := false
	for j := r.newStart; j < r.newEnd; j++ {
		if Significant(s.new[j]) {
			hasFresh = hasFresh || s.Mapping[j] == None
			hasPaired = hasPaired || s.Mapping[j] != None
		}
	}
	return hasFresh && hasPaired
}

// matchBrackets pairs the lines of brackets that were only joined or split.
func (s *restyler) matchBrackets() {
	brackets := func(text Text) string { return without(strings.Join(text, ""), ",;") }
	for _, r := range s.gaps(0) {
		old := s.old[r.oldStart:r.oldEnd]
		new := s.new[r.newStart:r.newEnd]
		first := slices.IndexFunc(old, func(key string) bool { return key != "" })
		if first < 0 || slices.ContainsFunc(new, Significant) || brackets(old) != brackets(new) {
			continue
		}
		for j := r.newStart; j < r.newEnd; j++ {
			if s.Mapping[j] == None && s.new[j] != "" {
				s.take(r.oldStart+first, j)
			}
		}
	}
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
		block = s.attachOpeners(block)
		if len(block) == 0 {
			continue
		}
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

// attachOpeners gives the brackets that end a block to a line below which they were split from. It returns the rest of the block.
func (s *restyler) attachOpeners(block []int) []int {
	below := block[len(block)-1] + 1
	if below == len(s.new) {
		return block
	}
	i := s.Mapping[below]
	start := strings.TrimSuffix(s.old[i], strings.TrimLeftFunc(s.old[i], isSign))
	for end := len(block); end > 0; end-- {
		opener := s.new[block[end-1]]
		if opener == "" || Significant(opener) || !strings.Contains(start, opener) || s.old[i] == s.new[below] {
			return block[:end]
		}
		s.Mapping[block[end-1]] = i
	}
	return nil
}

func isCloser(key string) bool { return hasPrefix(key, ")", "]", "}") && !Significant(key) }

// without drops some ASCII characters from a key.
func without(key, signs string) string {
	var isDropped [256]bool
	for i := range len(signs) {
		isDropped[signs[i]] = true
	}
	var room [128]byte
	rest := room[:0]
	for i := range len(key) {
		if !isDropped[key[i]] {
			rest = append(rest, key[i])
		}
	}
	if len(rest) == len(key) {
		return key
	}
	return string(rest)
}
