package claims

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// maxFragments bounds the search for edits to parts of lines.
const maxFragments = 1 << 16

// heldByInput returns the fresh and removed lines that a call's literal input accounts for.
func (l *Ledger) heldByInput(s *step, fresh, removed []int) (added, erased []int) {
	wrote, readable := l.text(s.Wrote)
	if !readable {
		s.doubt = record.ReasonDamaged
	}
	if !readable || slices.Equal(wrote, s.New) {
		return fresh, removed
	}
	replaced, _ := l.text(s.Replaced)
	erased, edited := replacedLines(s.Old, removed, replaced)
	added = wholeLines(s.New, fresh, wrote)
	rest := lines.Without(fresh, added)
	if len(rest)*len(edited)*(len(wrote)+len(replaced)) >= maxFragments {
		return added, erased
	}
	for _, j := range rest {
		isEditOf := func(i int) bool { return isEdit(s.Old[i], s.New[j], wrote, replaced) }
		if slices.ContainsFunc(edited, isEditOf) {
			added = append(added, j)
		}
	}
	slices.Sort(added)
	return added, erased
}

// replacedLines returns the removed lines that the input replaces, and those of them of which it replaces only a part.
func replacedLines(old lines.Text, removed []int, replaced lines.Text) (all, inPart []int) {
	whole := map[string]bool{}
	for _, key := range replaced {
		whole[key] = true
	}
	seekParts := len(removed)*len(replaced) < maxFragments
	for _, i := range removed {
		isPart := func(part string) bool { return part != "" && strings.Contains(old[i], part) }
		switch {
		case whole[old[i]]:
			all = append(all, i)
		case seekParts && slices.ContainsFunc(replaced, isPart):
			all = append(all, i)
			inPart = append(inPart, i)
		}
	}
	return all, inPart
}

// wholeLines uses each line of the input once, in the block that fits it best,
// so that an equal line which a person typed meanwhile is left alone.
func wholeLines(text lines.Text, fresh []int, wrote lines.Text) []int {
	part := func(block []int) lines.Text { return text[block[0] : block[0]+len(block)] }
	blocks := lines.Blocks(fresh)
	fit := map[int]int{}
	for _, block := range blocks {
		fit[block[0]] = len(block) - 2*len(lines.Align(wrote, part(block)).Mapping.Fresh())
	}
	slices.SortStableFunc(blocks, func(a, b []int) int { return cmp.Compare(fit[b[0]], fit[a[0]]) })
	unused := slices.Clone(wrote)
	var added []int
	for _, block := range blocks {
		mapping := lines.Align(unused, part(block)).Mapping
		var matched []int
		for n, i := range mapping {
			if i != lines.None {
				matched = append(matched, block[n])
			}
		}
		if len(matched) < len(block) && text.CountSignificant(matched) == 0 {
			continue
		}
		for _, j := range matched {
			unused[mapping[j-block[0]]] = "\n" // No key equals it.
		}
		added = append(added, matched...)
		added = append(added, slidLines(text, block, matched, unused)...)
	}
	slices.Sort(added)
	return added
}

// slidLines returns the lines at one end of a block that the input has at its other end.
// A diff may slide an insertion over equal lines.
func slidLines(text lines.Text, block, matched []int, unused lines.Text) []int {
	rest := lines.Without(block, matched)
	if len(rest) == 0 || len(lines.Blocks(rest)) > 1 {
		return nil
	}
	run := text[rest[0] : rest[0]+len(rest)]
	atTop := rest[0] == block[0]
	atEnd := rest[len(rest)-1] == block[len(block)-1]
	below := block[len(block)-1] + 1
	slidUp := atTop && startsWith(text[below:], run)
	slidDown := atEnd && block[0] >= len(run) && startsWith(text[block[0]-len(run):], run)
	if !slidUp && !slidDown {
		return nil
	}
	for i := range unused {
		if startsWith(unused[i:], run) {
			copy(unused[i:], slices.Repeat(lines.Text{"\n"}, len(run)))
			return rest
		}
	}
	return nil
}

func startsWith(text, run lines.Text) bool {
	return len(text) >= len(run) && slices.Equal(text[:len(run)], run)
}

// isEdit reports whether putting a part of the input into the old line gives the new one.
func isEdit(old, new string, wrote, replaced lines.Text) bool {
	squeeze := strings.NewReplacer(" ", "", ",", "").Replace
	old = squeeze(old)
	new = squeeze(new)
	for _, part := range append(slices.Clone(wrote), "") {
		part = squeeze(part)
		if before, after, ok := strings.Cut(new, part); ok && part != "" && strings.HasPrefix(old, before) && strings.HasSuffix(old, after) {
			return true
		}
		if slices.ContainsFunc(replaced, func(was string) bool { return was != "" && strings.ReplaceAll(old, squeeze(was), part) == new }) {
			return true
		}
	}
	return false
}
