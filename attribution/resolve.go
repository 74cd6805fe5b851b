package attribution

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// Basis says where a commit's owners come from.
type Basis string

// The bases.
const (
	// Recorded is the commit's own record, or the one that this clone's journal gives it.
	Recorded Basis = "recorded"
	// Derived means that some or all of its lines were recognised in the records of other commits.
	Derived Basis = "derived"
	// Unrecorded means that all its added lines are unknown.
	Unrecorded Basis = "unrecorded"
)

type resolution struct {
	record *record.Record
	basis  Basis
}

// stored returns the record that a commit has or that the journal gives it, or nil.
func (r *Repository) stored(ctx context.Context, id string) *note {
	if n := r.notes.of(ctx, id); n != nil || r.clone == nil {
		return n
	}
	r.clone.catchUp(ctx)
	return r.notes.of(ctx, id)
}

// resolve returns the best record there is for a commit.
func (r *Repository) resolve(ctx context.Context, commit *objects.Commit) (*resolution, error) {
	own := r.stored(ctx, commit.ID)
	if known, ok := r.resolved[commit.ID]; ok {
		return known, nil
	}
	if own.describes(commit) {
		return r.complete(ctx, commit, own.record), nil
	}
	d, err := r.compare(ctx, commit)
	if errors.Is(err, fs.ErrNotExist) {
		r.warn("the history before commit %.12s is missing from this clone, so older lines are unknown", commit.ID)
		d = &draft{commit: commit}
		err = nil
	}
	if err != nil {
		return nil, err
	}
	if own == nil && len(commit.Parents) > 0 {
		d.deriving = true
		r.recallFromRecords(ctx, d, deriveReach, true)
	}
	result := &resolution{d.finish(Unknown), Unrecorded}
	if d.recalled {
		result.basis = Derived
	}
	r.resolved[commit.ID] = result
	return result, ctx.Err()
}

func addsUnknown(file record.File) bool {
	return slices.ContainsFunc(file.Added, func(span record.Span) bool { return span.Kind == Unknown })
}

// complete seeks a record's unknown lines in other records, which its maker may not have fetched before a rebase.
func (r *Repository) complete(ctx context.Context, commit *objects.Commit, own *record.Record) *resolution {
	result := &resolution{own, Recorded}
	if !slices.ContainsFunc(own.Files, addsUnknown) {
		return result
	}
	r.resolved[commit.ID] = result
	d, err := r.compare(ctx, commit)
	if err != nil {
		return result
	}
	for _, f := range d.files {
		file, _ := own.File(f.Path)
		f.owners = claims.Expand(file.Added, len(f.new))
		f.open = nil
		f.removed = nil
		for j, owner := range f.owners {
			if owner.Kind == Unknown && file.Lines == len(f.new) {
				f.owners[j] = Owner{}
				f.from[j] = origin{}
				f.open = append(f.open, j)
			}
		}
	}
	d.deriving = true
	r.recallFromRecords(ctx, d, deriveReach, true)
	if d.recalled {
		filled := *own
		found := d.finish(Unknown)
		filled.Files = slices.Clone(own.Files)
		for n, file := range filled.Files {
			if better, ok := found.File(file.Path); ok && better.Lines == file.Lines {
				filled.Files[n].Added = better.Added
			}
		}
		*result = resolution{&filled, Derived}
	}
	return result
}

// Check returns an error unless a record belongs to a commit: it must name that
// commit, its tree and all its changed blobs, and may call a line kept only if a parent has it.
func (r *Repository) Check(ctx context.Context, rev string, claimed record.Record) error {
	commit, err := r.commitAt(ctx, rev)
	if err != nil {
		return err
	}
	if claimed.Commit != commit.ID || claimed.Tree != commit.Tree {
		return fmt.Errorf("the record belongs to commit %.12s, not to %.12s", claimed.Commit, commit.ID)
	}
	d, err := r.compare(ctx, commit)
	if err != nil {
		return err
	}
	if len(claimed.Files) != len(d.files) || !slices.Equal(claimed.LeftOut, d.leftOut) {
		return errors.New("the record does not list the files that the commit changes")
	}
	for n, f := range d.files {
		file := claimed.Files[n]
		if file.Path != f.Path || file.Old != f.Old || file.Blob != f.New || file.Lines != len(f.new) {
			return fmt.Errorf("the record describes another version of %q", f.Path)
		}
		for _, j := range f.open {
			source, from, kept := file.SourceAt(j + 1)
			if kept && (source.Blob != f.Old || from > len(f.old) || f.old[from-1] != f.new[j]) {
				return fmt.Errorf("the record gives no owner to line %d of %q", j+1, f.Path)
			}
		}
	}
	return nil
}
