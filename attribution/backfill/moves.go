package backfill

import (
	"hash/maphash"
	"time"

	"github.com/trace/trace/attribution/internal/lines"
)

// tally counts how often a session wrote and removed each line. One that it removed as often
// as it wrote it, and that is there all the same, was there before: the session only moved it.
type tally struct {
	seed maphash.Seed
	// steps has only the lines that were removed at some time.
	steps map[uint64][]step
}

// step is how many more copies of a line a call left than it found.
type step struct {
	at   time.Time
	gain int
}

func newTally(changes []dated) *tally {
	t := &tally{seed: maphash.MakeSeed(), steps: map[uint64][]step{}}
	all := map[uint64][]step{}
	var removed []uint64
	for _, c := range changes {
		for key, gain := range c.gains() {
			if gain == 0 || !lines.Significant(key) {
				continue
			}
			sum := maphash.String(t.seed, key)
			all[sum] = append(all[sum], step{c.at, gain})
			if gain < 0 {
				removed = append(removed, sum)
			}
		}
	}
	for _, sum := range removed {
		t.steps[sum] = all[sum]
	}
	return t
}

// gains counts each line as often as the change wrote it, less how often it removed it.
func (c change) gains() map[string]int {
	before := c.inputSide(false)
	after := c.inputSide(true)
	switch {
	case c.Content != nil && c.Original != nil:
		before = lines.Split([]byte(*c.Original))
	case len(c.Hunks) > 0:
		before = c.hunkSide('-')
		after = c.hunkSide('+')
	}
	gains := map[string]int{}
	for _, key := range before {
		gains[key]--
	}
	for _, key := range after {
		gains[key]++
	}
	return gains
}

// onlyMoved judges a line by the calls from before a commit.
func (t *tally) onlyMoved(key string, c *commit) bool {
	total := 0
	removed := false
	for _, s := range t.steps[maphash.String(t.seed, key)] {
		if c.follows(s.at) {
			total += s.gain
			removed = removed || s.gain < 0
		}
	}
	return removed && total <= 0
}

// dropMoved takes from calls the blocks that their session only moved, with the braces and blanks round them.
func (f committed) dropMoved(found []*call) {
	var candidates []int
	for j, by := range found {
		if by != nil && (!lines.Significant(f.keys[j]) || by.tally.onlyMoved(f.keys[j], f.commit)) {
			candidates = append(candidates, j)
		}
	}
	for _, block := range lines.Blocks(candidates) {
		if f.keys.CountSignificant(block) >= lines.MinMove {
			clear(found[block[0] : block[0]+len(block)])
		}
	}
}
