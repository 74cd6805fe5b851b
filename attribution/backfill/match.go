package backfill

import (
	"slices"
	"time"

	"github.com/trace/trace/attribution/internal/lines"
)

// committed is a file as one of the user's commits left it.
type committed struct {
	*commit
	keys   lines.Text
	states []lineState
	// addedBefore reports whether an earlier commit added a line already, at that place.
	// It asks either about the commits from before a call, or about those that the call can be in.
	addedBefore func(j int, by *call, beforeCall bool) bool
}

// writers returns the call that provably wrote each line that the commit added, or nil.
func (f committed) writers(ch *chain) []*call {
	found := make([]*call, len(f.keys))
	if v, ok := f.pick(ch.versions); ok {
		found = f.fromVersion(v)
	}
	for _, fragment := range ch.fragments {
		if f.follows(fragment.at) && f.time.Sub(fragment.at) <= maxAge {
			f.fromFragment(fragment, found)
		}
	}
	for j, by := range found {
		// Text that the model only typed again is not its own.
		if by != nil && f.addedBefore(j, by, true) {
			found[j] = nil
		}
	}
	f.dropMoved(found)
	return found
}

// pick returns the version that equals the file, or else the latest that holds most of the lines that the commit added.
func (f committed) pick(versions []version) (version, bool) {
	added := map[string]int{}
	for j, key := range f.keys {
		if f.states[j] != kept && lines.Significant(key) {
			added[key]++
		}
	}
	var best version
	// One that holds none will do, since a formatter may have changed every line.
	most := -1
	for _, v := range slices.Backward(versions) {
		if !f.follows(v.at) {
			continue
		}
		if slices.Equal(v.keys, f.keys) {
			return v, true
		}
		if f.time.Sub(v.at) > maxAge {
			continue
		}
		if held := v.holds(added); held > most {
			best = v
			most = held
		}
	}
	return best, most >= 0
}

// holds counts the lines, among some, that calls wrote into the version.
func (v version) holds(wanted map[string]int) int {
	taken := map[string]int{}
	count := 0
	for i, key := range v.keys {
		if v.writers[i] != nil && taken[key] < wanted[key] {
			taken[key]++
			count++
		}
	}
	return count
}

// fromVersion aligns the two one to one, as a diff does. It never searches.
func (f committed) fromVersion(v version) []*call {
	found := make([]*call, len(f.keys))
	if slices.Equal(v.keys, f.keys) {
		for j := range found {
			if f.states[j] != kept {
				found[j] = v.writers[j]
			}
		}
		return found
	}
	aligned := lines.Align(v.keys, f.keys)
	a := alignment{aligned.Mapping, f.keys, len(v.keys)}
	formatted := onlyLayout(v.keys, f.keys, aligned)
	added := f.addedOf(v, aligned)
	for j, i := range a.mapping {
		if i == lines.None || f.states[j] == kept {
			continue
		}
		by := v.writers[i]
		if formatted && lines.Significant(f.keys[j]) {
			found[j] = by
			continue
		}
		if added[by] == 0 || f.time.Sub(by.at) > maxAge || !a.supports(j) {
			continue
		}
		const day = 24 * time.Hour
		if added[by] >= lines.MinMove || (a.surrounds(j) && f.time.Sub(by.at) < day && !f.addedBefore(j, by, false)) {
			found[j] = by
		}
	}
	return found
}

// onlyLayout reports whether two texts say the same, as they do before and after a formatter.
func onlyLayout(old, fresh lines.Text, aligned lines.Alignment) bool {
	for i, key := range old {
		if !aligned.Kept[i] && lines.Significant(key) {
			return false
		}
	}
	return fresh.CountSignificant(aligned.Mapping.Fresh()) == 0
}

// addedOf counts each call's significant lines that the commit added. It leaves out a call of whose
// lines in the version the commit added under nine tenths: someone may have used the same template.
func (f committed) addedOf(v version, aligned lines.Alignment) map[*call]int {
	isAdded := make([]bool, len(v.keys))
	// A line that a formatter joined to another is kept, though none maps to it.
	isJoined := slices.Clone(aligned.Kept)
	for j, i := range aligned.Mapping {
		if i != lines.None {
			isAdded[i] = isAdded[i] || f.states[j] != kept
			isJoined[i] = false
		}
	}
	wrote := map[*call]int{}
	added := map[*call]int{}
	for i, by := range v.writers {
		if by != nil && lines.Significant(v.keys[i]) && !isJoined[i] {
			wrote[by]++
			if isAdded[i] {
				added[by]++
			}
		}
	}
	for by, count := range added {
		if 10*count < 9*wrote[by] {
			delete(added, by)
		}
	}
	return added
}

// fromFragment takes one unbroken run of added lines, if it holds most of what the call wrote.
func (f committed) fromFragment(v version, found []*call) {
	total := 0
	for i, by := range v.writers {
		if by != nil && lines.Significant(v.keys[i]) {
			total++
		}
	}
	a := alignment{lines.Diff(v.keys, f.keys), f.keys, len(v.keys)}
	var matched []int
	for j, i := range a.mapping {
		if i != lines.None && v.writers[i] != nil && f.states[j] != kept {
			matched = append(matched, j)
		}
	}
	for _, run := range lines.Blocks(matched) {
		count := f.keys.CountSignificant(run)
		if count < lines.MinMove || 10*count < 6*total {
			continue
		}
		for _, j := range run {
			if found[j] == nil && a.supports(j) {
				found[j] = v.call
			}
		}
	}
}

// alignment maps the lines of a committed file to those of a version.
type alignment struct {
	mapping lines.Mapping
	keys    lines.Text
	// size is the number of lines of the version.
	size int
}

// reach counts the lines beside j, in one direction and up to a limit, that continue its match.
// It also reports whether one of them is significant. The edge of both files counts as such a line.
func (a alignment) reach(j, step, limit int) (count int, significant bool) {
	for ; count < limit; count++ {
		i := a.mapping[j]
		j += step
		if j < 0 || j >= len(a.mapping) {
			if i+step < 0 || i+step >= a.size {
				return limit, true
			}
			break
		}
		// A formatter may have split a line, or joined a few.
		const mostJoined = 4
		if gap := (a.mapping[j] - i) * step; a.mapping[j] == lines.None || gap < 0 || gap > mostJoined {
			break
		}
		significant = significant || lines.Significant(a.keys[j])
	}
	return count, significant
}

// supports asks of a line that it has an aligned neighbour, and of a brace or blank that it lies between aligned significant lines.
func (a alignment) supports(j int) bool {
	const window = 8
	above, wordsAbove := a.reach(j, -1, window)
	below, wordsBelow := a.reach(j, 1, window)
	if lines.Significant(a.keys[j]) {
		return above+below > 0
	}
	return wordsAbove && wordsBelow
}

// surrounds reports whether two lines on each side are aligned too.
func (a alignment) surrounds(j int) bool {
	above, _ := a.reach(j, -1, 2)
	below, _ := a.reach(j, 1, 2)
	return above == 2 && below == 2
}
