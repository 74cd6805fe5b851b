package attribution

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/objects"
)

// resolve returns a record that holds a path. For the blame of one file, it skips
// the other new files of a commit with no record, such as the import of a project.
// Those are no source of lines: they matter only as rivals for lines that moved.
func (t *tracer) resolve(ctx context.Context, commit *objects.Commit, path string) (*resolution, error) {
	r := t.repo
	if t.shortcutPath == "" || len(commit.Parents) != 1 || r.stored(ctx, commit.ID) != nil || r.resolved[commit.ID] != nil {
		return r.resolve(ctx, commit)
	}
	parent, err := r.store.Commit(ctx, commit.Parents[0])
	var changes []objects.Change
	if err == nil {
		changes, err = r.store.Diff(ctx, parent.Tree, commit.Tree)
	}
	all := len(changes)
	changes = slices.DeleteFunc(changes, func(c objects.Change) bool { return c.Old == "" && c.Path != path })
	if err != nil || len(changes) == all {
		return r.resolve(ctx, commit)
	}
	d := r.startDraft(ctx, commit, parent.Tree, changes)
	d.carry()
	d.files = slices.DeleteFunc(d.files, func(f *draftFile) bool { return f.Path != path })
	moved := func(o origin) bool { return o.source.Blob != "" && o.source.Path != path }
	if len(d.files) == 0 || slices.ContainsFunc(d.files[0].from, moved) {
		return r.resolve(ctx, commit)
	}
	d.deriving = true
	r.recallFromRecords(ctx, d, deriveReach, true)
	result := &resolution{d.finish(Unknown), Unrecorded}
	if d.recalled {
		result.basis = Derived
	}
	return result, ctx.Err()
}
