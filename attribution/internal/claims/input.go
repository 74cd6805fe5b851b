package claims

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/lines"
)

// maxFragments bounds the search for edits to parts of lines.
const maxFragments = 1 << 16

// heldByInput returns the fresh and removed lines that a file tool's own input accounts for.
func heldByInput(pair lines.Pair, fresh, removed []int, wrote, replaced lines.Text) (added, erased []int) {
	if slices.Equal(wrote, pair.New) {
		return fresh, removed
	}
	whole := map[string]bool{}
	for _, key := range replaced {
		whole[key] = true
	}
	var edited []int
	for _, i := range removed {
		if whole[pair.Old[i]] {
			erased = append(erased, i)
		} else if len(removed)*len(replaced) < maxFragments && slices.ContainsFunc(replaced, func(part string) bool {
			return part != "" && strings.Contains(pair.Old[i], part)
		}) {
			erased = append(erased, i)
			edited = append(edited, i)
		}
	}
	added = wholeLines(pair.New, fresh, wrote)
	if rest := lines.Without(fresh, added); len(rest)*len(edited)*(len(wrote)+len(replaced)) < maxFragments {
		for _, j := range rest {
			if slices.ContainsFunc(edited, func(i int) bool { return isEdit(pair.Old[i], pair.New[j], wrote, replaced) }) {
				added = append(added, j)
			}
		}
	}
	slices.Sort(added)
	return added, erased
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
	}
	slices.Sort(added)
	return added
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
