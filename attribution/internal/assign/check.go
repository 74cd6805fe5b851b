package assign

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// Check returns an error unless a record belongs to a commit.
func Check(ctx context.Context, history blame.History, commit *objects.Commit, claimed record.Record) error {
	if claimed.Commit != commit.ID || claimed.Tree != commit.Tree {
		return fmt.Errorf("the record belongs to commit %.12s, not to %.12s", claimed.Commit, commit.ID)
	}
	d, err := NewDraft(ctx, history, commit)
	if err != nil {
		return err
	}
	if err := d.Assign(ctx, Evidence{Remaining: record.ReasonNoRecord.Owner()}); err != nil {
		return err
	}
	if len(claimed.Files) != len(d.files) || !slices.Equal(claimed.LeftOut, d.excluded) {
		return errors.New("the record does not list the files that the commit changes")
	}
	for n, f := range d.files {
		if err := d.check(f, claimed.Files[n]); err != nil {
			return err
		}
	}
	return nil
}

// check lets a record call a new line kept only if the old version of a changed file has that text.
func (d *Draft) check(f *file, entry record.File) error {
	if entry.Path != f.Path || entry.Old != f.Old || entry.Blob != f.New || entry.Lines != len(f.new) {
		return fmt.Errorf("the record describes another version of %q", f.Path)
	}
	for j, key := range f.new {
		source, from, calledKept := entry.SourceAt(j + 1)
		if f.kept(j) || f.strict[j] || !calledKept {
			continue
		}
		other := d.fileAt(source.Path)
		if other == nil || source.Blob != other.Old || from > len(other.old) || lines.Bare(other.old[from-1]) != lines.Bare(key) {
			return fmt.Errorf("the record gives no owner to line %d of %q", j+1, f.Path)
		}
	}
	return nil
}
