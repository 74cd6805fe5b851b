package lines

import "strings"

// sides is the old and new lines of a region, as they are and in one spelling.
type sides struct {
	in                 dialect
	old, new           Text
	plainOld, plainNew Text
}

// align pairs single lines by their bare text, and then the runs that were joined or split.
// It pairs nothing unless a line's style has changed.
func (s sides) align() Alignment {
	candidates := Diff(mapKeys(s.plainOld, bareOrBracket), mapKeys(s.plainNew, bareOrBracket))
	found := Alignment{Mapping: Unmatched(len(s.new)), Kept: make([]bool, len(s.old))}
	restyled := false
	for j, i := range candidates {
		switch {
		case i == None:
		case s.old[i] == s.new[j]:
			found.Mapping[j] = i
		case s.sameLine(i, j):
			found.Mapping[j] = i
			restyled = true
		}
	}
	for _, r := range gaps(found.Mapping, found.Mapping.Fresh(), s.new, len(s.old)) {
		var groups []group
		for _, g := range findGroups(r, s.in.flattenBare(s.plainOld[r.oldStart:r.oldEnd]), s.in.flattenBare(s.plainNew[r.newStart:r.newEnd])) {
			if s.sameRun(g.region) {
				groups = append(groups, g)
			}
		}
		if len(groups) > 0 {
			restyled = true
			d := differ{old: s.old, new: s.new, mapping: found.Mapping}
			d.regroup(r, groups, found.Kept)
			s.keepPairs(r, candidates, found)
		}
	}
	if !restyled {
		return Alignment{}
	}
	found.markKept()
	return found
}

// keepPairs pairs again the restyled brackets of a region that was matched anew.
func (s sides) keepPairs(r region, candidates Mapping, found Alignment) {
	for j := r.newStart; j < r.newEnd; j++ {
		if i := candidates[j]; found.Mapping[j] == None && i != None && !Significant(s.new[j]) && !found.Kept[i] && s.old[i] != s.new[j] {
			found.Mapping[j] = i
		}
	}
}

// alignThroughout pairs all significant lines, or gives nil unless both sides hold the same text from start to end.
func (s sides) alignThroughout() Mapping {
	old := s.in.flattenBare(s.plainOld)
	new := s.in.flattenBare(s.plainNew)
	mapping := Unmatched(len(new))
	i := 0
	j := 0
	for i < len(old) || j < len(new) {
		switch {
		case i < len(old) && old[i].text == "":
			i++
			continue
		case j < len(new) && new[j].text == "":
			j++
			continue
		case i == len(old) || j == len(new):
			return nil
		}
		oldCount, newCount := sameText(old[i:], new[j:])
		if oldCount == 0 || !s.sameRun(region{i, i + oldCount, j, j + newCount}) {
			return nil
		}
		for n, source := range mainSources(old[i:i+oldCount], new[j:j+newCount]) {
			mapping[j+n] = i + source
		}
		i += oldCount
		j += newCount
	}
	return mapping
}

// sameRun judges lines of equal bare text. Where they were joined or split, their brackets are a formatter's.
func (s sides) sameRun(r region) bool {
	if r.oldEnd-r.oldStart == 1 && r.newEnd-r.newStart == 1 {
		return s.sameLine(r.oldStart, r.newStart)
	}
	return !s.in.goesBack(s.old[r.oldStart:r.oldEnd], s.new[r.newStart:r.newEnd])
}

// sameLine judges two lines of equal bare text.
func (s sides) sameLine(i, j int) bool {
	old := s.plainOld[i]
	new := s.plainNew[j]
	if s.in.goesBack(s.old[i:i+1], s.new[j:j+1]) {
		return false
	}
	if sameCode(old, new) {
		return true
	}
	// The signs at a line's ends may have gone to the lines round it, or have come from them.
	const ends = `()[]{},;-"'`
	signsMoved := signsAround(s.old, i) != signsAround(s.new, j)
	return signsMoved && sameCode(strings.Trim(old, ends), strings.Trim(new, ends))
}

// signsAround returns the signs between a line and the words above and below it.
func signsAround(text Text, i int) (signs [2]string) {
	if i > 0 {
		signs[0] = text[i-1][len(strings.TrimRightFunc(text[i-1], isSign)):]
	}
	if i+1 < len(text) {
		signs[1] = strings.TrimSuffix(text[i+1], strings.TrimLeftFunc(text[i+1], isSign))
	}
	return [2]string{Unstyled(signs[0]), Unstyled(signs[1])}
}

// bareOrBracket keeps a line of brackets apart from a blank one.
func bareOrBracket(key string) string {
	if Significant(key) {
		return strings.Trim(Bare(key), "-[]")
	}
	return Unstyled(key)
}

// flattenBare also drops what joining and splitting add or move: a union's first bar, a list's dash,
// a quotation's marks, and the prefix of a string's pieces.
func (d dialect) flattenBare(text Text) []flat {
	flats := flatten(mapKeys(text, func(key string) string {
		if d&prose != 0 && Significant(key) {
			key = strings.TrimLeft(key, ">-")
		}
		if d&stylesheet != 0 {
			key = strings.ReplaceAll(key, "--", "")
		}
		return strings.Map(withoutListSigns, withoutFormatPrefixes(key))
	}))
	for i, f := range flats {
		flats[i].text = Bare(f.text)
	}
	return flats
}

func withoutFormatPrefixes(key string) string {
	for i := len(key) - 2; i >= 0; i-- {
		beforeQuote := key[i+1] == '"' || key[i+1] == '\''
		if key[i] == 'f' && beforeQuote && (i == 0 || !isWord(key[i-1])) {
			key = key[:i] + key[i+1:]
		}
	}
	return key
}

func withoutListSigns(r rune) rune {
	switch r {
	case '|', '[', ']', '*':
		return -1
	}
	return r
}
