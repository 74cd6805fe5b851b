package assign

import (
	"slices"

	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// reconcile settles a disagreement between the commit's diff and the calls'
// diffs about which of two equal lines is the old one. The calls were there.
func (f *file) reconcile(ledger *claims.Ledger) {
	unchanged := slices.DeleteFunc(slices.Clone(f.unassigned), func(j int) bool { return !f.journal.Seen[j] || claims.Claimed(f.journal.Marks[j]) })
	if len(unchanged) == 0 || f.Old == "" {
		return
	}
	rewritten := map[string][]int{}
	removed := map[string][]int{}
	for j, key := range f.new {
		if f.kept(j) && f.from(j).source.Blob == f.Old && claims.Claimed(f.journal.Marks[j]) {
			rewritten[lines.Unstyled(key)] = append(rewritten[lines.Unstyled(key)], j)
		}
	}
	for _, i := range f.removed {
		key := lines.Unstyled(f.old[i])
		removed[key] = append(removed[key], i)
	}
	if len(rewritten)+len(removed) == 0 {
		return
	}
	watched := ledger.Knows(f.Path, f.old)
	again := f.newAgain()
	var back []int
	for _, j := range unchanged {
		key := lines.Unstyled(f.new[j])
		first := f.journal.Marks[j].Kind == "" && !again[j]
		if n := slices.IndexFunc(rewritten[key], func(k int) bool { return (watched && first) || f.slides(j, k) }); n >= 0 {
			k := rewritten[key][n]
			rewritten[key] = slices.Delete(rewritten[key], n, n+1)
			f.keep(j, f.from(k))
			f.unkeep(k)
			f.unassigned = append(f.unassigned, k)
		} else if watched && first && len(removed[key]) > 0 {
			f.keep(j, position{record.Source{Path: f.Path, Blob: f.Old}, removed[key][0]})
			back = append(back, removed[key][0])
			removed[key] = removed[key][1:]
		}
	}
	slices.Sort(back)
	slices.Sort(f.unassigned)
	f.removed = lines.Without(f.removed, back)
	f.dropAssigned()
}

// newAgain marks the blocks with a line that has no mark, though the old version lacks it.
// After a reset or a pick, lines whose marks are consumed are new again, and so are the common lines among them.
func (f *file) newAgain() map[int]bool {
	inOld := lines.Counts(f.old)
	isConsumed := func(j int) bool {
		return f.journal.Seen[j] && f.journal.Marks[j].Kind == "" && inOld[lines.Unstyled(f.new[j])] == 0
	}
	again := map[int]bool{}
	for _, block := range lines.Blocks(f.unassigned) {
		isAgain := slices.ContainsFunc(block, isConsumed)
		for _, j := range block {
			again[j] = isAgain
		}
	}
	return again
}

// reopenRewritten unties a blank or bracket from the old one that the commit's
// diff matched it to, if a call wrote it together with a new significant line beside it.
func (f *file) reopenRewritten() {
	users := make([]int, len(f.old))
	var rewritten []int
	for j, key := range f.new {
		i, kept := f.oldLine(j)
		if !kept {
			continue
		}
		users[i]++
		if mark := f.journal.Marks[j]; claims.Claimed(mark) && f.old[i] == key && f.besideNew(j, mark) {
			rewritten = append(rewritten, j)
		}
	}
	for _, j := range rewritten {
		if i := f.from(j).line; users[i] == 1 {
			f.unkeep(j)
			f.unassigned = append(f.unassigned, j)
			f.removed = append(f.removed, i)
		}
	}
	slices.Sort(f.unassigned)
	slices.Sort(f.removed)
}

// besideNew reports whether a blank or bracket stands by a significant line that no parent has, and to which the journal gives a mark.
func (f *file) besideNew(j int, mark record.Owner) bool {
	for _, direction := range []int{-1, 1} {
		k := j
		for k >= 0 && k < len(f.new) && !lines.Significant(f.new[k]) {
			k += direction
		}
		if k != j && k >= 0 && k < len(f.new) && !f.kept(k) && f.journal.Seen[k] && f.journal.Marks[k] == mark {
			return true
		}
	}
	return false
}

// slides reports whether only new lines, blanks and brackets lie between two lines.
func (f *file) slides(j, k int) bool {
	for n := min(j, k) + 1; n < max(j, k); n++ {
		if f.kept(n) && lines.Significant(f.new[n]) && !claims.Claimed(f.journal.Marks[n]) {
			return false
		}
	}
	return true
}
