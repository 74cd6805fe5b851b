package claims

import (
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
)

// side is one end of a move: a text, and the lines that were taken out of it or written into it.
type side struct {
	text    lines.Text
	changed []int
}

// putBack matches the written lines to removed ones that stood at the same place of the same file.
func putBack(from, to side) map[int]int {
	isRemoved := make([]bool, len(from.text))
	for _, i := range from.changed {
		isRemoved[i] = true
	}
	mapping := lines.Align(from.text, to.text).Mapping
	found := map[int]int{}
	for _, block := range lines.Blocks(to.changed) {
		back := slices.DeleteFunc(slices.Clone(block), func(j int) bool { return mapping[j] == lines.None || !isRemoved[mapping[j]] })
		// Among new lines of the call, an equal one may be chance.
		if len(back) < len(block) || to.text.CountSignificant(block) == 0 {
			continue
		}
		for _, j := range back {
			found[j] = mapping[j]
		}
	}
	return found
}

// shortRuns returns the written lines that may be removed ones, too few to be sure.
func shortRuns(from, to side) []int {
	removed := map[string]bool{}
	for _, i := range from.ownLines() {
		removed[lines.Bare(from.text[i])] = true
	}
	return slices.DeleteFunc(to.ownLines(), func(j int) bool { return !removed[lines.Bare(to.text[j])] })
}

// ownLines returns the changed lines, without those that anyone would write or that the file has elsewhere.
func (s side) ownLines() []int {
	if len(s.changed) == 0 {
		return nil
	}
	stock := lines.Stock(s.text)
	elsewhere := map[string]bool{}
	for _, i := range lines.Without(every(s.text), s.changed) {
		elsewhere[s.text[i]] = true
	}
	return slices.DeleteFunc(slices.Clone(s.changed), func(i int) bool {
		return stock[i] || elsewhere[s.text[i]] || lines.OnlyKeywords(s.text[i])
	})
}
