package record

import "slices"

// Unrecorded reports whether a line is unknown only because it comes from a commit that had no record.
func (o Owner) Unrecorded() bool { return o == ReasonNoRecord.Owner() }

// HasUnrecorded reports whether any added line is [Owner.Unrecorded].
func (r Record) HasUnrecorded() bool {
	return slices.ContainsFunc(r.Files, func(file File) bool { return slices.ContainsFunc(file.Added, Span.Unrecorded) })
}
