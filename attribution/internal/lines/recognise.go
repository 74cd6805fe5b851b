package lines

import (
	"slices"
	"strings"
)

// Recognise filters a mapping from an earlier version to text, for the open
// lines, which nothing else explains. It returns those that are the earlier
// version's lines and not merely equal to them.
//
// A significant line counts by itself if the version is near, meaning that the text
// is known to continue it. Otherwise it must stand at the same place: in a run
// that reaches a settled line or an end of the file, or is a block. A blank or
// a bracket counts unless all the significant lines round it are someone else's.
func Recognise(text Text, open []int, mapping Mapping, oldLength int, near bool) []int {
	isOpen := make([]bool, len(text))
	for _, j := range open {
		isOpen[j] = true
	}
	placed := placedLines(text, isOpen, mapping, oldLength)
	var found []int
	for _, block := range Blocks(open) {
		var matched []int
		for _, j := range block {
			if mapping[j] != None && (near || placed[j] || !Significant(text[j])) {
				matched = append(matched, j)
			}
		}
		whole := len(matched) == len(block) && placed[block[0]]
		if text.CountSignificant(matched) > 0 || whole || (near && text.CountSignificant(block) == 0) {
			found = append(found, matched...)
		}
	}
	return found
}

func placedLines(text Text, isOpen []bool, mapping Mapping, oldLength int) []bool {
	placed := make([]bool, len(text))
	for start, end := 0, 0; start < len(text); start = end {
		end = start + 1
		if mapping[start] == None {
			continue
		}
		for end < len(text) && mapping[end] != None && (mapping[end]-mapping[end-1])&^1 == 0 {
			end++
		}
		anchored := (start == 0 && mapping[0] == 0) || (end == len(text) && mapping[end-1] == oldLength-1)
		significant := 0
		for j := start; j < end; j++ {
			anchored = anchored || !isOpen[j]
			if Significant(text[j]) {
				significant++
			}
		}
		for j := start; j < end; j++ {
			placed[j] = anchored || significant >= MinMove
		}
	}
	return placed
}

// CopyOf returns the open lines that stand in an original, if they are most of it and too many for chance.
func CopyOf(original, text Text, open []int) []int {
	if !mayHold(text, open, original) {
		return nil
	}
	mapping := Align(original, text).Mapping
	copied := Recognise(text, open, mapping, len(original), true)
	held := CountOwn(Stock(text), copied)
	if held < MinMove || 5*held < 4*ownLines(original) {
		return nil
	}
	return copied
}

// mayHold spares most texts a diff: it reports whether some lines have half of an original's.
func mayHold(text Text, open []int, original Text) bool {
	if len(original) < MinMove || 2*len(open) < len(original) {
		return false
	}
	has := make(map[string]bool, len(open))
	for _, j := range open {
		has[Unstyled(text[j])] = true
	}
	shared := 0
	for _, key := range original {
		if has[Unstyled(key)] {
			shared++
		}
	}
	return 2*shared >= len(original)
}

// Without returns the ascending indexes of all that are not in some.
func Without(all, some []int) []int {
	var rest []int
	for _, j := range all {
		for len(some) > 0 && some[0] < j {
			some = some[1:]
		}
		if len(some) == 0 || some[0] != j {
			rest = append(rest, j)
		}
	}
	return rest
}

// WithoutIdioms drops, from the lines that [Recognise] found, the short runs that end
// something else in each version: two functions may well end in the same few lines.
func WithoutIdioms(old, new Text, mapping Mapping, found []int) []int {
	var idioms []int
	for j := 0; j < len(new); j++ {
		if mapping[j] == None || !endsSomethingElse(old, new, mapping, j) {
			continue
		}
		run := restOfParagraph(new, mapping, j)
		if new.CountSignificant(run) <= longestIdiom {
			idioms = append(idioms, run...)
		}
		j = run[len(run)-1]
	}
	return Without(found, idioms)
}

// endsSomethingElse reports whether a matched line stands, in each version, below two or more lines that have nothing in common.
func endsSomethingElse(old, new Text, mapping Mapping, j int) bool {
	const differing = 2
	i := mapping[j]
	if j > 0 && mapping[j-1] != None && (mapping[j-1] == i-1 || mapping[j-1] == i) {
		return false
	}
	oldStart := paragraphStart(old, i)
	newStart := paragraphStart(new, j)
	if min(i-oldStart, j-newStart) < differing {
		return false
	}
	return !slices.ContainsFunc(mapping[newStart:j], func(above int) bool { return oldStart <= above && above < i })
}

// paragraphStart returns the line after the nearest blank one above, if that is near.
func paragraphStart(text Text, i int) int {
	start := i
	if i > 1 && text[i-1] == "" && endsBody(text, i) {
		start--
	}
	for start > 0 && i-start < longestCommon && text[start-1] != "" {
		start--
	}
	return start
}

// endsBody knows the last statement of a function, which is often set off by a blank line.
func endsBody(text Text, i int) bool {
	return hasPrefix(text[i], "return") || (i+1 < len(text) && isCloser(text[i+1]) && !strings.HasSuffix(text[i], "{"))
}

// restOfParagraph returns the matched run from a line on, up to a paragraph that opens with two significant lines.
func restOfParagraph(text Text, mapping Mapping, start int) []int {
	run := []int{start}
	for j := start + 1; j < len(text) && mapping[j] == mapping[j-1]+1; j++ {
		if text[j-1] == "" && j+1 < len(text) && Significant(text[j]) && Significant(text[j+1]) {
			break
		}
		run = append(run, j)
	}
	return run
}
