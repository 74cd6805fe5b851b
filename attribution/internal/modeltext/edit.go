package modeltext

import (
	"slices"
	"strings"
)

// maxWord bounds the search for a replacement inside one word.
const maxWord = 64

// edits reports whether the text turns an old line into a new one. If the call
// does not name the file, the text must also say which line it means.
func (t *text) edits(old, new string, named, target bool) bool {
	before := words(old)
	after := words(new)
	added := surplus(after, before)
	removed := surplus(before, after)
	known := func(w string) bool { return t.holds([]string{w}, !target) }
	if len(added) == 0 {
		return t.trims(old, new, removed, target)
	}
	replaces := func(was, now string) bool { return t.replaces(was, now, target) }
	inWord := false
	for _, w := range distinct(added) {
		isReplaced := func(was string) bool { return replaces(was, w) }
		isValue := target && t.assigns(w)
		if isValue || t.hasPiece(w, after) || t.standsBeside(after, w, target) || slices.ContainsFunc(removed, isReplaced) {
			continue
		}
		inWord = slices.ContainsFunc(removed, func(was string) bool { return replacesPart(was, w, replaces) })
		if !inWord {
			return false
		}
	}
	switch {
	case inWord, target && len(added) < len(after):
		return true
	case len(added) == len(after):
		return false // Nothing of the old line is left, so the text must spell the new one.
	case len(removed) == 0 && named && t.substitutes:
		return true
	case len(removed) == 0:
		return t.holds(distinct(added), true) && (named || len(added) > 1 || t.dataLines[added[0]])
	}
	saysWhich := slices.ContainsFunc(removed, func(w string) bool { return known(w) && !isNumber(w) })
	isPair := t.substitutes && t.holds([]string{removed[0], added[0]}, true)
	return named || saysWhich || isPair || t.standsBeside(after, added[0], false)
}

// assigns reports whether a word starts the value of a variable or a field, as in "N=45".
func (t *text) assigns(w string) bool {
	if t.assigned == nil {
		t.assigned = map[string]bool{}
		for _, rest := range strings.Split(t.raw, "=")[1:] {
			value := rest[:indexOrEnd(rest, " \t\n;")]
			if list := words(value); len(list) > 0 {
				t.assigned[list[0]] = true
			}
		}
	}
	return t.assigned[w]
}

// replaces reports whether the text has one word right after another, or each as a value or a piece of its own.
func (t *text) replaces(was, now string, target bool) bool {
	if t.holds([]string{was, now}, !target) {
		return true
	}
	if t.substitutes && t.assigns(was) && t.assigns(now) {
		return true
	}
	return t.hasPiece(was, []string{was}) && t.hasPiece(now, []string{now})
}

// trims reports whether the text accounts for a change that brings no new word.
func (t *text) trims(old, new string, removed []string, target bool) bool {
	// A formatter's signs are left out, so that its work never counts as an edit.
	gone, come := difference(strings.Map(withoutBrackets, fixed(old)), strings.Map(withoutBrackets, fixed(new)))
	if gone == "" && come == "" {
		return false
	}
	usesPattern := containsAny(t.data, ".*", `\1`, "$1", "[^")
	if len(removed) > 0 {
		isMeant := t.holds(distinct(removed), true) && t.hasPiece(removed[0], words(old))
		return isMeant || (target && usesPattern)
	}
	spelled := strings.Contains(t.data, gone) && strings.Contains(t.data, come)
	return (spelled && (target || t.substitutes)) || (target && usesPattern)
}

func withoutBrackets(r rune) rune {
	if r == '(' || r == ')' {
		return -1
	}
	return r
}

// distinct drops repeats, which a replacement of every occurrence makes.
func distinct(list []string) []string {
	var kept []string
	for _, w := range list {
		if !slices.Contains(kept, w) {
			kept = append(kept, w)
		}
	}
	return kept
}

// standsBeside reports whether the text has a word together with one of its neighbours in a line.
func (t *text) standsBeside(line []string, w string, target bool) bool {
	for i, other := range line {
		if other != w {
			continue
		}
		followsIt := i > 0 && t.holds(line[i-1:i+1], !target)
		leadsIt := i+1 < len(line) && t.holds(line[i:i+2], !target)
		if followsIt || leadsIt {
			return true
		}
	}
	return false
}

// replacesPart reports whether one word in place of another turns was into now.
func replacesPart(was, now string, replaces func(was, now string) bool) bool {
	shorter := min(len(was), len(now))
	if max(len(was), len(now)) > maxWord {
		return false
	}
	for start := 0; start < shorter && was[:start] == now[:start]; start++ {
		for end := 0; start+end < shorter && was[len(was)-end:] == now[len(now)-end:]; end++ {
			if replaces(was[start:len(was)-end], now[start:len(now)-end]) {
				return true
			}
		}
	}
	return false
}
