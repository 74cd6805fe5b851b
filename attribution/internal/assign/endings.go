package assign

import (
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// ending is a line that a diff keeps from a removed paragraph, below a new line of another paragraph.
// Where one commit deleted a function and a later one wrote another that ends alike, their squash looks like that.
type ending struct{ line, below int }

// endings returns the wanted endings below some new lines.
func (f *file) endings(new []int, wanted func(ending) bool) []ending {
	var found []ending
	for _, j := range new {
		if !lines.Significant(f.new[j]) {
			continue
		}
		for k := j + 1; k < len(f.new) && !f.startsOver(k); k++ {
			if e := (ending{line: k, below: j}); f.keptInFile(k) && wanted(e) {
				found = append(found, e)
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	inPlace := lines.InPlace(f.old, f.new)
	return slices.DeleteFunc(found, func(e ending) bool { return inPlace[e.line] != lines.None })
}

// startsOver reports whether a line is new and says something, so that the lines below belong to it.
func (f *file) startsOver(j int) bool { return !f.kept(j) && lines.Significant(f.new[j]) }

func (f *file) keptInFile(j int) bool {
	return f.kept(j) && f.from(j).source == record.Source{Path: f.Path, Blob: f.Old}
}

// rewrite makes a kept line a new one, and its old counterpart a removed one.
func (f *file) rewrite(j int, owner record.Owner) {
	at, listed := slices.BinarySearch(f.removed, f.from(j).line)
	if !listed {
		f.removed = slices.Insert(f.removed, at, f.from(j).line)
	}
	f.unkeep(j)
	f.owners.set(j, owner)
}
