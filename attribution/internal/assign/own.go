package assign

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/record"
)

// fromOwnRecord keeps what a stored record says, and leaves only its unknown lines unassigned.
func fromOwnRecord(_ context.Context, d *Draft, e Evidence) error {
	if e.Own == nil {
		return nil
	}
	for _, f := range d.files {
		entry, _ := e.Own.File(f.Path)
		f.owners = ownersOf(entry.Added, len(f.new))
		f.unassigned = nil
		f.removed = nil
		for _, j := range f.owners.lines() {
			if notes.MaybeRecordedElsewhere(f.owners.at(j)) && entry.Lines == len(f.new) {
				delete(f.owners, j)
				f.unkeep(j)
				f.unassigned = append(f.unassigned, j)
			}
		}
	}
	return nil
}

// complete seeks a record's unknown lines in other records, which its maker may not have fetched before a rebase.
func (d *Draft) complete(ctx context.Context, own *record.Record) (*blame.Resolved, error) {
	evidence := derivation()
	evidence.Own = own
	if err := d.Assign(ctx, evidence); err != nil {
		return nil, err
	}
	if !d.derived {
		return &blame.Resolved{Record: own, Basis: blame.Recorded, Missing: d.missing}, nil
	}
	found := d.Record()
	filled := *own
	filled.Files = slices.Clone(own.Files)
	for n, entry := range filled.Files {
		if better, ok := found.File(entry.Path); ok && better.Lines == entry.Lines {
			filled.Files[n].Added = withFound(entry, better)
		}
	}
	return &blame.Resolved{Record: &filled, Basis: blame.Derived, Missing: d.missing}, nil
}

// withFound returns an entry's added lines, with the owners that another has found for its unknown ones.
func withFound(entry, better record.File) []record.Span {
	owners := claims.Expand(entry.Added, entry.Lines)
	for j, found := range claims.Expand(better.Added, entry.Lines) {
		if notes.MaybeRecordedElsewhere(owners[j]) && found.Kind != "" && !notes.MaybeRecordedElsewhere(found) {
			owners[j] = found
		}
	}
	return owners.Spans()
}
