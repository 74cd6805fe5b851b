package assign

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// fromJournal takes the lines that recorded calls wrote or removed.
func fromJournal(ctx context.Context, d *Draft, e Evidence) error {
	if e.Journal == nil {
		return nil
	}
	committed := map[string]lines.Text{}
	for _, f := range d.files {
		committed[f.Path] = f.new
	}
	for _, f := range d.files {
		if err := ctx.Err(); err != nil {
			return err
		}
		f.journal = e.Journal.Find(f.Path, f.new, f.unassigned, d.commit.Committer.Time, committed)
		f.reconcile(e.Journal)
		if len(d.commit.Parents) == 1 {
			f.reopenRewritten()
		}
		d.takeClaims(f)
	}
	for _, f := range d.files {
		removers := e.Journal.Removers(f.Path, f.old, f.removed, e.Consume)
		f.removers = ownersOf(removers.Spans(), len(f.old))
		if slices.ContainsFunc(removers, claims.Claimed) {
			d.claimed = true
		}
		if e.Consume {
			f.journal.Consume(lines.Unmatched(len(f.new)).Fresh())
		}
	}
	return nil
}

func (d *Draft) takeClaims(f *file) {
	for _, j := range f.unassigned {
		if mark := f.journal.Marks[j]; claims.Claimed(mark) {
			f.owners.set(j, mark)
			d.claimed = true
		}
	}
	d.keepMoved(f)
	f.dropAssigned()
}

// unknownWhereUnseen takes the lines that a call may have written while the journal could not see it.
func unknownWhereUnseen(_ context.Context, d *Draft, _ Evidence) error {
	for _, f := range d.files {
		// With the hooks off, nothing saw what a call wrote, committed and then changed again.
		madeByCall := slices.Contains(f.journal.Made, d.commit.ID)
		for _, j := range f.unassigned {
			if doubt, doubted := f.journal.Doubts[j]; doubted {
				f.owners.set(j, doubt)
			} else if madeByCall && !f.journal.Seen[j] {
				f.owners.set(j, f.journal.Latest.Doubted(record.ReasonDuringCall))
			}
		}
		f.dropAssigned()
	}
	return nil
}

// keepMoved ties committed lines to their old place when they moved in one block with uncommitted ones.
func (d *Draft) keepMoved(f *file) {
	var counts map[string]int
	for _, j := range f.unassigned {
		path := f.journal.MovedFrom(j)
		if path == "" || f.assigned(j) {
			continue
		}
		if counts == nil {
			counts = lines.Counts(f.new)
		}
		if counts[lines.Unstyled(f.new[j])] > 1 || !lines.Significant(f.new[j]) {
			d.keepWithLineAbove(f, j)
			continue
		}
		removesIt := func(other *file) bool { return other.removalOf(f.new[j]) >= 0 }
		source := slices.IndexFunc(d.files, func(other *file) bool { return other.Path == path && removesIt(other) })
		// The journal names the first file that a line left, but a commit may have caught it on its way.
		if source < 0 {
			source = slices.IndexFunc(d.files, removesIt)
		}
		if source < 0 {
			continue
		}
		other := d.files[source]
		n := other.removalOf(f.new[j])
		f.keep(j, position{record.Source{Path: other.Path, Blob: other.Old}, other.removed[n]})
		other.removed = slices.Delete(other.removed, n, n+1)
	}
}

// keepWithLineAbove ties a common line only to the removed one that followed its neighbour.
func (d *Draft) keepWithLineAbove(f *file, j int) {
	if j == 0 || !f.kept(j-1) {
		return
	}
	above := f.from(j - 1)
	other := d.fileAt(above.source.Path)
	if other == nil || other.Old != above.source.Blob {
		return
	}
	n := slices.Index(other.removed, above.line+1)
	if n >= 0 && other.old[above.line+1] == f.new[j] {
		f.keep(j, position{above.source, above.line + 1})
		other.removed = slices.Delete(other.removed, n, n+1)
	}
}

// removalOf returns the place of a line among the removed ones, or -1.
func (f *file) removalOf(key string) int {
	return slices.IndexFunc(f.removed, func(i int) bool { return f.old[i] == key })
}
