package blame

import (
	"context"

	"github.com/trace/trace/attribution/internal/inferred"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// infer replaces an answer that leaves a line unknown, if an inferred record has a better one.
func (t *Tracer) infer(ctx context.Context, commit, path string, q Question) {
	if q.Answer.Owner.Kind != record.Unknown || q.Answer.Owner.Reason == record.ReasonExcluded {
		return
	}
	note, owner, known := inferred.At(t.Inferred.Of(ctx, commit), path, q.Line+1)
	if known {
		*q.Answer = Answer{Owner: owner, Commit: commit, Basis: Basis(note.Basis)}
	}
}

// predates reports whether a commit is older than every record of either kind.
func (t *Tracer) predates(ctx context.Context, commit *objects.Commit) bool {
	return t.Inferred.Predates(commit) && t.Notes.Predates(ctx, commit)
}
