package attribution

import (
	"cmp"
	"context"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/clone"
	"github.com/trace/trace/attribution/internal/inferred"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/internal/warning"
	"github.com/trace/trace/tracecore/workspace"
)

// view is the records as they were at one moment, with what has been worked out from them.
type view struct {
	blame.History
	state state
	// clone is nil unless the journal is used.
	clone *clone.Clone
	// inferred is kept out of History, so that no record is ever made from it.
	inferred *inferred.Store
}

// state changes whenever a view would be another.
type state struct {
	notesTree, clone string
	inferred         inferred.Trees
}

// reader is one way to come by records. A repository's is fixed when it is made, or by Trust.
type reader interface {
	state(ctx context.Context, store *objects.Store) state
	view(store *objects.Store, at state, warnings *warning.List) *view
}

// storedReader reads the notes ref.
type storedReader struct{}

func (storedReader) state(ctx context.Context, store *objects.Store) state {
	return state{inferred: inferred.ReadTrees(ctx, store), notesTree: notes.Tree(ctx, store)}
}

func (storedReader) view(store *objects.Store, at state, warnings *warning.List) *view {
	return viewOf(store, notes.Open(store, at.notesTree, "", warnings), at, warnings)
}

// trustedReader is a fixed list of records.
type trustedReader []notes.Note

func (trustedReader) state(context.Context, *objects.Store) state { return state{} }

func (list trustedReader) view(store *objects.Store, at state, warnings *warning.List) *view {
	return viewOf(store, notes.Fixed(store, list, warnings), at, warnings)
}

func viewOf(store *objects.Store, records *notes.Store, at state, warnings *warning.List) *view {
	history := blame.History{Objects: store, Notes: records, Warnings: warnings}
	history.Records = assign.NewResolver(history)
	return &view{History: history, state: at}
}

// cloneReader reads the notes ref, and the journal of a checkout.
type cloneReader struct{ ws workspace.Workspace }

func (c cloneReader) state(ctx context.Context, store *objects.Store) state {
	return state{inferred: inferred.ReadTrees(ctx, store), notesTree: notes.Tree(ctx, store), clone: clone.Stamp(c.ws)}
}

func (c cloneReader) view(store *objects.Store, at state, warnings *warning.List) *view {
	local := clone.Open(c.ws, clone.Thorough, store, at.notesTree, warnings)
	return &view{History: local.History(), state: at, clone: local}
}

// read runs work under the lock, on a view that is up to date.
func (r *Repository) read(ctx context.Context, work func(v *view) error) error {
	r.lock.Lock()
	defer r.lock.Unlock()
	defer r.forgetFailure(ctx, r.warnings.Len())
	if err := ctx.Err(); err != nil {
		return err
	}
	now := r.reader.state(ctx, r.objects)
	if r.view == nil || r.view.state != now {
		r.view = r.reader.view(r.objects, now, &r.warnings)
		r.view.inferred = inferred.Open(ctx, r.objects, now.inferred, &r.warnings)
		if r.view.inferred != nil {
			r.view.inferred.Follow = (&vouchFollower{view: r.view}).notesOf
		}
	}
	v := r.view
	err := work(v)
	return cmp.Or(ctx.Err(), v.Objects.Err(), err)
}

// answer is read for work that has a result.
func answer[T any](ctx context.Context, r *Repository, work func(v *view) (T, error)) (T, error) {
	var result T
	err := r.read(ctx, func(v *view) (err error) {
		result, err = work(v)
		return err
	})
	if err != nil {
		var none T
		return none, err
	}
	return result, nil
}

// forgetFailure drops all that a failed or cancelled call has learnt, since it took what it could not read for missing.
func (r *Repository) forgetFailure(ctx context.Context, warningsBefore int) {
	if ctx.Err() != nil || r.objects.Err() != nil {
		r.objects = objects.NewStore(r.history)
		r.view = nil
		r.warnings.KeepFirst(warningsBefore)
	}
}
