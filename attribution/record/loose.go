package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// A loose range is stored as added by an unknown owner, which the first release
// accepts. A remark says where it was before: start, end, source and first line there.

const loosePrefix = "kept="

// looseOwner stands in the stored record for the lines of loose ranges.
var looseOwner = Owner{Kind: Unknown, Reason: "kept"}

// withLooseAdded returns a file's added ranges as they are stored.
func (f File) withLooseAdded() []Span {
	byStart := func(a, b Span) int { return cmp.Compare(a.Start, b.Start) }
	if !slices.ContainsFunc(f.Kept, func(kept Kept) bool { return kept.Loose }) && slices.IsSortedFunc(f.Added, byStart) {
		return f.Added
	}
	added := slices.Clone(f.Added)
	for _, kept := range f.Kept {
		if kept.Loose {
			added = append(added, Span{Start: kept.Start, End: kept.End, Owner: looseOwner})
		}
	}
	slices.SortStableFunc(added, byStart)
	return added
}

// looseRemark names no owner.
func looseRemark(ranges [][]int) wireSource {
	data, _ := json.Marshal(ranges) // Numbers always encode.
	return wireSource{Parent: -1, Path: loosePrefix + string(data)}
}

// looseRanges reads a file's remarks.
func (f wireFile) looseRanges() ([][]int, error) {
	var ranges [][]int
	for _, s := range f.Sources {
		data, ok := strings.CutPrefix(s.Path, loosePrefix)
		if ok && s.isRemark() && json.Unmarshal([]byte(data), &ranges) != nil {
			return nil, errors.New("a remark on kept lines is not valid")
		}
	}
	return ranges, nil
}

// restoreLoose undoes [File.withLooseAdded], once the loose ranges have been appended to the kept ones.
func (f *File) restoreLoose() {
	slices.SortStableFunc(f.Kept, func(a, b Kept) int { return cmp.Compare(a.Start, b.Start) })
	f.Added = slices.DeleteFunc(f.Added, func(span Span) bool { return span.Owner == looseOwner })
}
