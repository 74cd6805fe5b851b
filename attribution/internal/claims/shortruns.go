package claims

import (
	"slices"
	"strings"
	"unicode"

	"github.com/trace/trace/attribution/internal/lines"
)

// telling is the length from which nobody writes the same lines again by chance.
const telling = 30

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
// A run counts if it is all that was removed or written at its place, or is telling.
func shortRuns(from, to side) []int {
	// sizes has, for each removed line, how many such lines were removed with it.
	sizes := map[string]int{}
	for _, block := range from.ownLines() {
		for _, i := range block {
			sizes[lines.Bare(from.text[i])] = len(block)
		}
	}
	var found []int
	for _, block := range to.ownLines() {
		for start := 0; start < len(block); start++ {
			end := start
			length := 0
			for end < len(block) && sizes[lines.Bare(to.text[block[end]])] > 0 {
				length += len(to.text[block[end]])
				end++
			}
			run := block[start:end]
			allRemoved := len(run) > 0 && len(run) >= sizes[lines.Bare(to.text[run[0]])]
			if allRemoved || len(run) == len(block) || length >= telling {
				found = append(found, run...)
			}
			start = end
		}
	}
	return found
}

// ownLines returns each block of changed lines, without those that anyone would write or that the file has elsewhere.
func (s side) ownLines() [][]int {
	if len(s.changed) == 0 {
		return nil
	}
	stock := lines.Stock(s.text)
	elsewhere := map[string]bool{}
	for _, i := range lines.Without(every(s.text), s.changed) {
		elsewhere[s.text[i]] = true
	}
	var blocks [][]int
	for _, block := range lines.Blocks(s.changed) {
		blocks = append(blocks, slices.DeleteFunc(slices.Clone(block), func(i int) bool {
			return stock[i] || elsewhere[s.text[i]] || onlyKeywords(s.text[i])
		}))
	}
	return blocks
}

// onlyKeywords knows lines such as "return nil, err" and "} else {".
func onlyKeywords(key string) bool {
	const keywords = " 0 1 break catch continue default do done e else end err error except exception false fi finally if nil none null ok pass raise return self then this throw true try "
	for word := range strings.FieldsFuncSeq(strings.ToLower(key), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
		if !strings.Contains(keywords, " "+word+" ") {
			return false
		}
	}
	return true
}
