package assign

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// unknownWhereHidden takes the lines of files that a call may have written while git did not show them.
func unknownWhereHidden(_ context.Context, d *Draft, e Evidence) error {
	if e.HiddenWriters == nil || e.Journal == nil || e.Remaining.Kind != record.Human {
		return nil
	}
	var changes []objects.Change
	for _, f := range d.files {
		if len(f.unseen()) > 0 {
			changes = append(changes, f.Change)
		}
	}
	if len(changes) == 0 {
		return nil
	}
	for path, writer := range e.HiddenWriters(changes) {
		f := d.fileAt(path)
		for _, j := range f.unseen() {
			f.owners.set(j, writer)
		}
		f.dropAssigned()
	}
	return nil
}

// unknownWhereDrafted takes the lines that are a copy of what a session wrote outside the checkout.
func unknownWhereDrafted(_ context.Context, d *Draft, e Evidence) error {
	if e.Drafts == nil || e.Remaining.Kind != record.Human || !d.hasUnassigned() {
		return nil
	}
	for _, draft := range e.Drafts() {
		for _, f := range d.files {
			for _, j := range lines.CopyOf(draft, f.new, f.unassigned) {
				f.owners.set(j, record.ReasonMoved.Owner())
			}
			f.dropAssigned()
		}
	}
	return nil
}

// unseen returns the unassigned lines that no version in the journal has.
func (f *file) unseen() []int {
	return slices.DeleteFunc(slices.Clone(f.unassigned), func(j int) bool { return f.journal.Seen[j] })
}
