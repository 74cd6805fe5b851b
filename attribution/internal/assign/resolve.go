package assign

import (
	"context"
	"errors"
	"io/fs"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// Resolver gives each commit its best record, from the stored records alone.
type Resolver struct {
	history  blame.History
	resolved map[string]*blame.Resolved
	ahead    lookahead
	versions versions
}

// NewResolver returns a resolver. It sets the history's Records itself.
func NewResolver(history blame.History) *Resolver {
	r := &Resolver{history: history, resolved: map[string]*blame.Resolved{}}
	r.history.Records = r
	return r
}

// Own returns a commit's stored note, or nil.
func (r *Resolver) Own(ctx context.Context, commit string) (note *notes.Note, pending bool) {
	return r.history.Notes.Of(ctx, commit), false
}

// Best returns a commit's own record, or else derives one. With a path, it may leave out the other files.
func (r *Resolver) Best(ctx context.Context, commit *objects.Commit, path string) (*blame.Resolved, error) {
	if known, ok := r.resolved[commit.ID]; ok {
		return known, nil
	}
	own := r.history.Notes.Of(ctx, commit.ID)
	if own.Settles(commit) {
		r.resolved[commit.ID] = &blame.Resolved{Record: own.Record, Basis: blame.Recorded}
		return r.resolved[commit.ID], nil
	}
	if own == nil && path != "" {
		if resolved, ok := r.deriveFile(ctx, commit, path); ok {
			return resolved, nil
		}
	}
	resolved, err := r.resolve(ctx, commit, own)
	if err == nil {
		r.resolved[commit.ID] = resolved
	}
	return resolved, err
}

// derivation is the evidence for a commit of which only other records can tell.
func derivation() Evidence {
	return Evidence{SearchDepth: DeepSearch, Rewritten: true, Deriving: true, Remaining: record.ReasonNoRecord.Owner()}
}

func (r *Resolver) resolve(ctx context.Context, commit *objects.Commit, own *notes.Note) (*blame.Resolved, error) {
	read := NewDraft
	if own == nil {
		read = r.ahead.draft
	}
	d, err := read(ctx, r.history, commit)
	historyMissing := errors.Is(err, fs.ErrNotExist)
	switch {
	case historyMissing && own.Describes(commit):
		return &blame.Resolved{Record: own.Record, Basis: blame.Recorded}, nil
	case historyMissing:
		d = &Draft{history: r.history, commit: commit}
		d.noteMissing(objects.MissingError{Commit: commit.ID, Parents: true})
	case err != nil:
		return nil, err
	}
	d.versions = &r.versions
	if own.Describes(commit) {
		return d.complete(ctx, own.Record)
	}
	evidence := derivation()
	if own != nil || len(commit.Parents) == 0 {
		evidence.SearchDepth = 0 // A damaged note and a first commit take nothing from other records.
	}
	if own != nil {
		evidence.Remaining = record.ReasonDamaged.Owner()
	}
	if err := d.Assign(ctx, evidence); err != nil {
		return nil, err
	}
	return d.resolved(), nil
}

func (d *Draft) resolved() *blame.Resolved {
	resolved := &blame.Resolved{Record: d.Record(), Basis: blame.Unrecorded, Missing: d.missing}
	if d.derived {
		resolved.Basis = blame.Derived
	}
	return resolved
}
