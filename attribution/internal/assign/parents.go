package assign

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// keptFromFirstParent finds the lines that stay in place, change only their layout, or move.
func keptFromFirstParent(_ context.Context, d *Draft, _ Evidence) error {
	if d.carried == nil {
		d.carried = d.carrier()
	}
	sources := make([]record.Source, len(d.files))
	for n, f := range d.files {
		sources[n] = record.Source{Path: f.Path, Blob: f.Old}
	}
	for n, carried := range d.carried() {
		f := d.files[n]
		f.origins = carried.Origins
		f.sources = &sources
		f.strict = carried.Strict
		f.unassigned = carried.Fresh()
		if len(d.commit.Parents) < 2 {
			f.removed = carried.Removed()
		}
		f.owners = owners{}
		f.removers = owners{}
	}
	if d.only != "" {
		d.files = slices.DeleteFunc(d.files, func(f *file) bool { return f.Path != d.only })
	}
	return nil
}

// carrier returns the matching of the files' lines, which any goroutine may run.
func (d *Draft) carrier() func() []lines.Carried {
	pairs := make([]lines.Pair, len(d.files))
	for n, f := range d.files {
		pairs[n] = lines.Pair{Old: f.old, New: f.new, Created: f.Old == "", Deleted: f.New == ""}
	}
	return func() []lines.Carried { return lines.Carry(pairs) }
}

// keptFromOtherParents finds the lines that a merge brings in.
func keptFromOtherParents(ctx context.Context, d *Draft, _ Evidence) error {
	if len(d.commit.Parents) < 2 || !d.hasUnassigned() {
		return nil
	}
	trees, err := parentTrees(ctx, d.history.Objects, d.commit)
	if err != nil {
		return err
	}
	for parent := 1; parent < len(trees); parent++ {
		err := d.matchTree(ctx, trees[parent], true, func(f *file, j int, from position) {
			from.source.Parent = parent
			f.keep(j, from)
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// matchTree hands over each unassigned line that another tree has, with its position there.
func (d *Draft) matchTree(ctx context.Context, tree string, isParent bool, take func(f *file, j int, from position)) error {
	const mostFiles = 400
	store := d.history.Objects
	targets := map[string]*file{}
	for _, f := range d.files {
		if len(f.unassigned) > 0 {
			targets[f.Path] = f
		}
	}
	if len(targets) == 0 {
		return nil
	}
	changes, err := store.Diff(ctx, tree, d.commit.Tree)
	if len(changes) > mostFiles {
		// Of many files, only the deleted ones count as places that lines may have left.
		changes = slices.DeleteFunc(changes, func(c objects.Change) bool { return targets[c.Path] == nil && c.New != "" })
	}
	for n, carried := range lines.Carry(store.Pairs(ctx, changes)) {
		f := targets[changes[n].Path]
		if f == nil || len(carried.Origins) != len(f.new) {
			continue
		}
		for _, j := range f.unassigned {
			f.strict[j] = f.strict[j] || (isParent && carried.Strict[j])
		}
		for _, j := range lines.Without(f.unassigned, carried.Fresh()) {
			origin := carried.Origins[j]
			source := changes[origin.File]
			take(f, j, position{record.Source{Path: source.Path, Blob: source.Old}, origin.Line})
		}
		f.dropAssigned()
	}
	return err
}
