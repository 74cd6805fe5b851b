package attribution

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// draft is a commit's record in the making.
type draft struct {
	commit  *objects.Commit
	files   []*draftFile
	leftOut []record.LeftOut
	// recalled is set once a line has its owner from another commit.
	recalled bool
	// deriving means that open lines end up unknown anyway, so a record that calls one unknown settles nothing.
	deriving bool
}

type draftFile struct {
	objects.Change
	old, new lines.Text
	// from is where a parent has each new line, if one has.
	from []origin
	// owners is filled for the other lines, and open lists those that still wait.
	owners   claims.Marks
	open     []int
	removed  []int
	removers claims.Marks
	found    claims.Found
	// suspect lists open lines that may well have come from another commit, without proof.
	suspect []int
	// compared holds the blobs in which a far search has been made.
	compared map[string]bool
}

type origin struct {
	source record.Source
	line   int
}

func (f *draftFile) kept(j int) bool { return f.from[j].source.Blob != "" }

// compare starts a draft: it finds the lines that the commit keeps from its parents.
func (r *Repository) compare(ctx context.Context, commit *objects.Commit) (*draft, error) {
	trees := []string{""}
	for n, id := range commit.Parents {
		parent, err := r.store.Commit(ctx, id)
		if err != nil {
			return nil, err
		}
		trees = append(trees[:n], parent.Tree)
	}
	changes, err := r.store.Diff(ctx, trees[0], commit.Tree)
	for _, tree := range trees[1:] {
		changes = slices.DeleteFunc(changes, func(c objects.Change) bool {
			blob, _ := r.store.Blob(ctx, tree, c.Path)
			return blob == c.New
		})
	}
	if err != nil {
		return nil, err
	}
	d := r.startDraft(ctx, commit, trees[0], changes)
	d.carry()
	for n, tree := range trees[1:] {
		if err := r.keepFromMerged(ctx, d, n+1, tree); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return d, nil
}

func (r *Repository) startDraft(ctx context.Context, commit *objects.Commit, oldTree string, changes []objects.Change) *draft {
	d := &draft{commit: commit}
	for _, change := range changes {
		tree := commit.Tree
		if change.New == "" {
			tree = oldTree
		}
		file := &draftFile{Change: change}
		oldReason := ""
		reason := r.store.LeftOut(ctx, tree, change.Path)
		if reason == "" {
			file.new, reason = r.text(ctx, change.New)
		}
		if reason == "" {
			file.old, oldReason = r.text(ctx, change.Old)
		}
		if reason == "" && (oldReason == objects.Missing || change.New == "") {
			reason = oldReason
		}
		if reason == objects.Missing {
			r.warn("a version of %q is missing from this clone, so some of its lines are unknown", change.Path)
		}
		if reason != "" {
			d.leftOut = append(d.leftOut, record.LeftOut{Path: change.Path, Reason: reason})
		} else {
			d.files = append(d.files, file)
		}
	}
	return d
}

func (d *draft) carry() {
	pairs := make([]lines.Pair, len(d.files))
	for n, f := range d.files {
		pairs[n] = lines.Pair{Old: f.old, New: f.new, Created: f.Old == "", Deleted: f.New == ""}
	}
	for n, carried := range lines.Carry(pairs) {
		f := d.files[n]
		f.from = make([]origin, len(f.new))
		f.owners = make(claims.Marks, len(f.new))
		f.removers = make(claims.Marks, len(f.old))
		f.open = carried.Fresh()
		if len(d.commit.Parents) < 2 {
			f.removed = carried.Removed()
		}
		for j, o := range carried.Origins {
			if o.File != lines.None {
				f.from[j] = origin{record.Source{Path: d.files[o.File].Path, Blob: d.files[o.File].Old}, o.Line}
			}
		}
	}
}

// keepFromMerged explains open lines by a further parent.
func (r *Repository) keepFromMerged(ctx context.Context, d *draft, parent int, tree string) error {
	return r.matchTree(ctx, d, tree, true, func(f *draftFile, j int, from origin) {
		from.source.Parent = parent
		f.from[j] = from
	})
}

// matchTree carries another tree's lines to the draft, and hands over the open lines that it explains.
// Unless all is set, it compares only files that have open lines or that one side lacks.
func (r *Repository) matchTree(ctx context.Context, d *draft, tree string, all bool, take func(f *draftFile, j int, from origin)) error {
	const mostFiles = 400
	targets := map[string]*draftFile{}
	for _, f := range d.files {
		if len(f.open) > 0 {
			targets[f.Path] = f
		}
	}
	if len(targets) == 0 {
		return nil
	}
	changes, err := r.store.Diff(ctx, tree, d.commit.Tree)
	all = all && len(changes) <= mostFiles
	if !all {
		changes = slices.DeleteFunc(changes, func(c objects.Change) bool { return targets[c.Path] == nil && c.New != "" })
	}
	pairs := make([]lines.Pair, len(changes))
	for n, c := range changes {
		pairs[n] = lines.Pair{Created: c.Old == "", Deleted: c.New == ""}
		pairs[n].Old, _ = r.text(ctx, c.Old)
		pairs[n].New, _ = r.text(ctx, c.New)
	}
	for n, carried := range lines.Carry(pairs) {
		if f := targets[changes[n].Path]; f != nil && len(carried.Origins) == len(f.new) {
			for _, j := range lines.Without(f.open, carried.Fresh()) {
				o := carried.Origins[j]
				take(f, j, origin{record.Source{Path: changes[o.File].Path, Blob: changes[o.File].Old}, o.Line})
			}
			f.settle()
		}
	}
	return err
}

// settle drops the lines that are explained from the open ones.
func (f *draftFile) settle() {
	f.open = slices.DeleteFunc(f.open, func(j int) bool { return f.kept(j) || f.owners[j].Kind != "" })
}

func (d *draft) hasOpen() bool {
	return slices.ContainsFunc(d.files, func(f *draftFile) bool { return len(f.open) > 0 })
}

// finish gives the lines that nothing explains to one kind of owner.
func (d *draft) finish(rest Kind) *record.Record {
	r := &record.Record{Commit: d.commit.ID, Tree: d.commit.Tree, Time: d.commit.Committer.Time, LeftOut: d.leftOut}
	for _, f := range d.files {
		for _, j := range f.open {
			f.owners[j] = Owner{Kind: rest}
		}
		file := record.File{Path: f.Path, Old: f.Old, Blob: f.New, Lines: len(f.new), Added: f.owners.Spans(), Kept: f.keptRuns()}
		for _, i := range f.removed {
			if f.removers[i].Kind == "" {
				f.removers[i].Kind = rest
			}
			if f.removers[i].Kind == AI {
				above, below := f.old.Places(i)
				file.RemovedSums = append(file.RemovedSums, above+below...)
			}
		}
		file.Removed = f.removers.Spans()
		r.Files = append(r.Files, file)
	}
	return r
}

func (f *draftFile) keptRuns() []record.Kept {
	var runs []record.Kept
	for j, from := range f.from {
		if n := len(runs) - 1; n >= 0 && runs[n].End == j && runs[n].Source == from.source && runs[n].From+j-runs[n].Start == from.line {
			runs[n].End++
		} else if f.kept(j) {
			runs = append(runs, record.Kept{Start: j + 1, End: j + 1, Source: from.source, From: from.line + 1})
		}
	}
	return runs
}

// sums digests the lines that are not in the old version as they stand, with their neighbours.
func (f *draftFile) sums() []record.Sums {
	changed := func(j int) bool {
		if j < 0 || j >= len(f.new) {
			return false
		}
		from := f.from[j]
		return !f.kept(j) || from.source.Blob != f.Old || from.line >= len(f.old) || f.old[from.line] != f.new[j]
	}
	var sums []record.Sums
	previous := -2
	for j, key := range f.new {
		if !changed(j-1) && !changed(j) && !changed(j+1) {
			continue
		}
		if j != previous+1 {
			sums = append(sums, record.Sums{Start: j + 1})
		}
		sums[len(sums)-1].Data = append(sums[len(sums)-1].Data, lines.Sum(key)...)
		previous = j
	}
	return sums
}
