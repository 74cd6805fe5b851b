package lines

import (
	"bytes"
	"slices"
	"strings"
)

// Putting lines in one spelling is dear, and most changed lines were edited, not laid out anew.
// Layout leaves a line's letters alone, so they rule out most regions at little cost.

// steadyLetters gives the lower case of each letter that no formatter adds or takes away, and a space for any other
// byte. The missing ones stand before a string, as in rb"" and extern "C".
const steadyLetters = "" +
	"                                                                " +
	" a  de ghijklmnopq st vwxyz      a  de ghijklmnopq st vwxyz     " +
	"                                                                " +
	"                                                                "

// appendLetters adds the steady letters of a key.
func appendLetters(letters []byte, key string) []byte {
	end := len(letters)
	letters = slices.Grow(letters, len(key))[:end+len(key)]
	for i := range len(key) {
		letter := steadyLetters[key[i]]
		letters[end] = letter
		end += int(letter >> 6) // It is 1 for a letter, and costs less than a branch.
	}
	return letters[:end]
}

// mayLoseWords knows the only spellings that drop other letters: gofmt -s leaves out types and lengths.
func mayLoseWords(key string) bool {
	return strings.Contains(key, ":len(") || (strings.IndexByte(key, '{') >= 0 && hasElementType(key))
}

// lettering is the steady letters of some lines.
type lettering struct {
	keys    Text
	letters []byte
	// starts has the place of each line's letters, and then their end.
	starts []int
	// forms has, for each line without letters, what [sides.align] compares it by.
	forms []string
}

func (l *lettering) line(i int) []byte { return l.letters[l.starts[i]:l.starts[i+1]] }

func (l *lettering) from(i int) []byte { return l.letters[l.starts[i]:] }

// read takes the letters of other lines, in the same memory.
func (s *restyler) read(l *lettering, keys Text) {
	l.keys = keys
	l.letters = l.letters[:0]
	l.starts = append(l.starts[:0], 0)
	l.forms = zeroed(l.forms, len(keys))
	for i, key := range keys {
		plain := key
		if mayLoseWords(key) {
			plain = s.dialect().respellKey(key)
		}
		l.letters = appendLetters(l.letters, plain)
		l.starts = append(l.starts, len(l.letters))
		if len(l.line(i)) > 0 {
			continue
		}
		if plain == key && !isEmptyLine(key) {
			plain = s.dialect().respellKey(key)
		}
		l.forms[i] = bareOrBracket(plain)
	}
}

// readRegion returns the letters of both sides. They hold until the next call.
func (s *restyler) readRegion(r region) (old, new *lettering) {
	s.read(&s.oldLetters, s.old[r.oldStart:r.oldEnd])
	s.read(&s.newLetters, s.new[r.newStart:r.newEnd])
	return &s.oldLetters, &s.newLetters
}

// hasSameLetters reports whether both sides of a region may hold the same text throughout.
func (s *restyler) hasSameLetters(r region) bool {
	for r.oldStart < r.oldEnd && r.newStart < r.newEnd && s.old[r.oldStart] == s.new[r.newStart] {
		r.oldStart++
		r.newStart++
	}
	// The first lines mostly decide.
	old, new := s.readRegion(region{r.oldStart, min(r.oldStart+2, r.oldEnd), r.newStart, min(r.newStart+2, r.newEnd)})
	if !bytes.HasPrefix(old.letters, new.letters) && !bytes.HasPrefix(new.letters, old.letters) {
		return false
	}
	old, new = s.readRegion(r)
	return bytes.Equal(old.letters, new.letters)
}

// mayBeRestyled reports whether an old line of a region may live on in another form.
func (s *restyler) mayBeRestyled(r region) bool {
	const mostPairs = 1 << 16
	if (r.oldEnd-r.oldStart)*(r.newEnd-r.newStart) > mostPairs {
		return true
	}
	old, new := s.readRegion(r)
	if old.hasUnderline() || new.hasUnderline() {
		return true
	}
	for i, key := range old.keys {
		letters := old.line(i)
		for j, other := range new.keys {
			otherLetters := new.line(j)
			isOther := len(letters) > 0 && len(otherLetters) > 0 && letters[0] != otherLetters[0]
			if !isOther && key != other && mayPair(old, new, i, j) {
				return true
			}
		}
	}
	return false
}

func (l *lettering) hasUnderline() bool {
	return slices.ContainsFunc(l.keys, func(key string) bool { return headingMarks(key) != "" })
}

// mayPair reports whether two different lines may be one in two styles, or start the same text.
func mayPair(old, new *lettering, i, j int) bool {
	key := old.keys[i]
	other := new.keys[j]
	oldHasLetters := len(old.line(i)) > 0
	newHasLetters := len(new.line(j)) > 0
	switch {
	case oldHasLetters && newHasLetters:
		return endTogether(old, new, i, j)
	case oldHasLetters:
		return !isEmptyLine(other) && endTogether(old, new, i, j)
	case newHasLetters:
		return !isEmptyLine(key) && endTogether(old, new, i, j)
	case isEmptyLine(key) || isEmptyLine(other):
		return old.forms[i] == new.forms[j]
	}
	return true
}

// isEmptyLine knows the lines that have one spelling, and no text that could be joined to another's.
func isEmptyLine(key string) bool {
	for i := range len(key) {
		switch key[i] {
		case '(', ')', '{', '}', '[', ']', ',', ';':
		default:
			return key == "//"
		}
	}
	return true
}

// endTogether reports whether the lines from i and from j on may have the same letters up to the end of a line of each.
func endTogether(old, new *lettering, i, j int) bool {
	// In a table of numbers, each row would otherwise be followed to the end.
	const mostLines = 24
	oldEnd := i + 1
	newEnd := j + 1
	for compared := 0; oldEnd < len(old.starts) && newEnd < len(new.starts); {
		oldLength := old.starts[oldEnd] - old.starts[i]
		newLength := new.starts[newEnd] - new.starts[j]
		shorter := min(oldLength, newLength)
		if !bytes.Equal(old.from(i)[compared:shorter], new.from(j)[compared:shorter]) {
			return false
		}
		compared = shorter
		switch {
		case oldEnd-i+newEnd-j > mostLines:
			return true
		case oldLength < newLength:
			oldEnd++
		case oldLength > newLength:
			newEnd++
		default:
			return true
		}
	}
	return false
}
