// Package modeltext traces the lines that appeared during a call to the model's own text.
//
// That text is the call's input, the scripts that it runs, and the drafts that
// the session wrote. A line is traced if the text spells it, fills a template to
// give it, or edits the line that it replaces. The package is pure.
package modeltext

import (
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/trace/trace/attribution/internal/lines"
)

// maxCandidates is how many removed lines on each side are tried as the one that a new line replaces.
const maxCandidates = 8

// maxMisses is how many lines at the top of a file may be foreign to a draft that it was made from.
const maxMisses = 24

// Call is the model's text for one call.
type Call struct {
	own    *text
	drafts []*text
}

// NewCall returns a call that has no text yet.
func NewCall() *Call { return &Call{own: newText()} }

// AddInput adds text that the call was given.
func (c *Call) AddInput(input string) {
	c.own.addData(input)
	c.own.addInnerScript(input)
}

// AddScript adds a command, or a script that it runs.
func (c *Call) AddScript(script string) { c.own.addScript(script) }

// AddDraft adds a file that the session wrote, and that the call may have read.
func (c *Call) AddDraft(draft string) {
	if draft == "" {
		return
	}
	t := newText()
	t.addData(draft)
	c.drafts = append(c.drafts, t)
}

// Change is what happened to one file while the call ran.
type Change struct {
	Path string
	// Target is set when the command itself says that it writes the file.
	Target bool
	// Placed holds the lines that the call put into its targets.
	Placed   map[string]bool
	Old, New lines.Text
	// Added and Removed are ascending indexes into New and Old.
	Added, Removed []int
}

// Traced is the part of a change that is provably the call's.
type Traced struct {
	Added []int
	// Removed is set when the call accounts for the removed lines too.
	Removed bool
}

// Trace returns the part of a change that the model's text accounts for.
func (c *Call) Trace(change Change) Traced {
	name := path.Base(change.Path)
	significant := slices.DeleteFunc(slices.Clone(change.Added), func(j int) bool { return !lines.Significant(change.New[j]) })
	named := change.Target || mentions(c.own.raw, name) || c.own.selects(name)
	proofs := c.ownProofs(change, significant, named)
	if change.Target {
		c.own.addRestyledProofs(proofs, change, significant)
	}
	if !named {
		weakenPlaced(proofs, change, significant)
	}
	for _, draft := range c.drafts {
		if addDraftProofs(proofs, draft, change, significant) {
			named = true
		}
	}
	traced := convincing(proofs, significant, named)
	complete := len(traced) == len(significant)
	meant := len(traced) > 0 || change.Target || mentions(c.own.data, name)
	isForeign := func(j int) bool { return !strings.Contains(c.own.data, change.New[j]) }
	writesOnlyBlanks := change.Target && len(significant) == 0 && c.own.data != "" && !slices.ContainsFunc(change.Added, isForeign)
	return Traced{
		Added:   withBlanks(change, traced, writesOnlyBlanks || (complete && named && len(traced) > 0)),
		Removed: complete && meant,
	}
}

// mentions reports whether a text has a file's name, and not just a longer name that holds it.
func mentions(text, name string) bool {
	inName := func(c byte) bool { return c == '_' || lines.Significant(string(c)) }
	for start := 0; ; {
		i := strings.Index(text[start:], name)
		if i < 0 {
			return false
		}
		i += start
		end := i + len(name)
		if (i == 0 || !inName(text[i-1])) && (end == len(text) || !inName(text[end])) {
			return true
		}
		start = i + 1
	}
}

// ownProofs has an entry for each significant line.
func (c *Call) ownProofs(change Change, significant []int, named bool) []proof {
	proofs := make([]proof, len(significant))
	if !change.Target && !c.own.writes {
		return proofs
	}
	// Several lines of a file's own are no coincidence, however the call found the file.
	reached := named || c.own.reaches(path.Base(change.Path)) || lines.CountOwn(lines.Stock(change.New), significant) > 1
	spelled := map[string]proof{}
	for n, j := range significant {
		key := change.New[j]
		if _, known := spelled[key]; !known && reached {
			spelled[key] = c.own.spells(key)
		}
		proofs[n] = spelled[key]
		if proofs[n] == strong && !c.own.substitutes {
			continue
		}
		if slices.ContainsFunc(replaceable(change, j), func(i int) bool {
			return c.own.edits(change.Old[i], key, named, change.Target)
		}) {
			proofs[n] = strong
			if c.own.substitutes {
				proofs[n] = edited
			}
		}
	}
	// The pieces of a line that a formatter has split are convincing together.
	var phrase []string
	for n, j := range significant {
		if proofs[n] != weak {
			phrase = nil
			continue
		}
		phrase = append(phrase, words(change.New[j])...)
		if len(phrase) < minPhrase {
			continue
		}
		if c.own.holds(phrase, true) {
			proofs[n] = strong
		}
		phrase = nil
	}
	return proofs
}

// addRestyledProofs takes the lines that a formatter made of the text in the same command. It may sort words or spell them anew.
func (t *text) addRestyledProofs(proofs []proof, change Change, significant []int) {
	if !slices.Contains(proofs, none) {
		return
	}
	mapping := lines.Align(lines.Split([]byte(t.data)), change.New).Mapping
	for n, j := range significant {
		if proofs[n] == none && mapping[j] != lines.None {
			proofs[n] = strong
		}
	}
}

// weakenPlaced discounts text that was meant for another file. A few equal lines here may be a person's, saved meanwhile.
func weakenPlaced(proofs []proof, change Change, significant []int) {
	stock := lines.Stock(change.New)
	var placed []int
	telling := 0
	for n, j := range significant {
		if proofs[n] != strong || !change.Placed[change.New[j]] {
			continue
		}
		placed = append(placed, n)
		if !stock[j] {
			telling++
		}
	}
	if telling >= lines.MinMove {
		return
	}
	for _, n := range placed {
		proofs[n] = weak
	}
}

// replaceable returns the removed lines near the place of an added one. A place is the number of unchanged lines above it.
func replaceable(change Change, j int) []int {
	rank, _ := slices.BinarySearch(change.Added, j)
	place := j - rank
	firstAdded := sort.Search(len(change.Added), func(n int) bool { return change.Added[n]-n >= place })
	firstRemoved := sort.Search(len(change.Removed), func(n int) bool { return change.Removed[n]-n >= place })
	// Lines that were joined or split shift the places a little, so the window reaches to both sides.
	middle := min(firstRemoved+rank-firstAdded, len(change.Removed))
	return change.Removed[max(0, middle-maxCandidates):min(len(change.Removed), middle+maxCandidates)]
}

// addDraftProofs takes lines from a draft only if the file was evidently made from it, and reports whether it was.
// A few imports that both share prove nothing.
func addDraftProofs(proofs []proof, draft *text, change Change, significant []int) bool {
	isPatch := strings.Contains(draft.raw, "@@") && mentions(draft.raw, path.Base(change.Path))
	var found []int
	covered := 0
	for n, j := range significant {
		if n-covered > maxMisses && len(found) == 0 && !isPatch && !change.Target {
			return false
		}
		if draft.spells(change.New[j]) != none {
			found = append(found, n)
			covered++
		} else if proofs[n] != none {
			covered++
		}
	}
	nearlyAll := 5*covered >= 4*len(significant)
	enough := len(found) >= lines.MinMove || 2*len(found) >= len(draft.dataLines)
	madeFromIt := isPatch || (nearlyAll && enough) || (change.Target && holdsDraft(found, len(draft.dataLines)))
	if len(found) == 0 || !madeFromIt {
		return false
	}
	for _, n := range found {
		proofs[n] = strong
	}
	return true
}

// holdsDraft reports whether some lines are nearly all of a draft, or half of it with a run that is too long for an idiom.
func holdsDraft(found []int, size int) bool {
	const longestIdiom = 4
	isLong := func(run []int) bool { return len(run) > longestIdiom }
	return 5*len(found) >= 4*size || (2*len(found) >= size && slices.ContainsFunc(lines.Blocks(found), isLong))
}

// convincing returns the significant lines whose proof is no chance. Where some
// lines have none, someone else was writing too, and each run must stand by itself.
func convincing(proofs []proof, significant []int, named bool) []int {
	if !slices.Contains(proofs, none) && (named || hasStrong(proofs)) {
		return significant
	}
	var traced []int
	for start := 0; start < len(proofs); start++ {
		end := start
		for end < len(proofs) && proofs[end] != none {
			end++
		}
		run := proofs[start:end]
		standsAlone := named || len(run) >= lines.MinMove || slices.Contains(run, edited)
		if hasStrong(run) && standsAlone {
			traced = append(traced, significant[start:end]...)
		}
		start = end
	}
	return traced
}

func hasStrong(proofs []proof) bool {
	return slices.Contains(proofs, strong) || slices.Contains(proofs, edited)
}

// withBlanks adds the blanks and brackets that stand among traced lines. With lone, it adds those that stand alone too.
func withBlanks(change Change, traced []int, lone bool) []int {
	isTraced := func(j int) bool {
		_, found := slices.BinarySearch(traced, j)
		return found
	}
	var all []int
	for _, block := range lines.Blocks(change.Added) {
		if change.New.CountSignificant(block) == 0 {
			if lone {
				all = append(all, block...)
			}
			continue
		}
		var blanks []int
		afterTraced := true
		for _, j := range block {
			if !lines.Significant(change.New[j]) {
				blanks = append(blanks, j)
				continue
			}
			if isTraced(j) && afterTraced {
				all = append(all, blanks...)
			}
			afterTraced = isTraced(j)
			if afterTraced {
				all = append(all, j)
			}
			blanks = nil
		}
		if afterTraced {
			all = append(all, blanks...)
		}
	}
	return all
}
