// Package assign makes one commit's record from an ordered list of sources.
//
// Start a [Draft], call [Draft.Assign] with the [Evidence] that there is, and take [Draft.Record].
package assign

import (
	"cmp"
	"context"

	"github.com/trace/trace/attribution/internal/claims"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// source gives owners to some of a draft's unassigned lines. It does nothing where the evidence lacks its part.
type source func(ctx context.Context, d *Draft, e Evidence) error

// sources are tried in order: the first that knows a line decides.
func sources() []source {
	return []source{
		keptFromFirstParent,
		keptFromOtherParents,
		fromOwnRecord,
		fromJournal,
		unknownWherePutBack,
		fromCopiedFiles,
		fromOriginalCommits,
		fromUndoneCommits,
		fromVisitedCommits,
		fromBranches,
		fromOtherRecords,
		fromUnwatchedWork,
		unknownWhereUnseen,
		unknownWhereRewritten,
		unknownWhereDoubtful,
		unknownWhereMoved,
		unknownWhereDrafted,
		unknownWhereHidden,
		remainingLines,
	}
}

// Evidence is what is known about a commit beside its content.
type Evidence struct {
	// Own is the commit's stored record, when only its unknown lines are sought.
	Own *record.Record
	// Journal is nil away from the clone that made the commit.
	Journal *claims.Ledger
	// Consume uses up the journal's claims, for a record that will be stored.
	Consume bool
	Related Related
	// SearchDepth is how many of a path's latest records are searched.
	SearchDepth int
	// Rewritten means that the commit may be others squashed or rebased.
	Rewritten bool
	// Deriving means that unassigned lines end up unknown anyway, so a record that calls one unknown settles nothing.
	Deriving bool
	// Unwatched is the work that nothing recorded. Modified gives a working file's time, in Unix seconds.
	Unwatched []Unwatched
	Modified  func(path string) int64
	// HiddenWriters returns, by path, a call that may have written a file unseen. It may be nil.
	HiddenWriters func(changes []objects.Change) map[string]record.Owner
	// Drafts returns what sessions lately wrote outside the checkout. It may be nil.
	Drafts func() []lines.Text
	// Rewriters is nil unless git has just made the commit of a working tree, or made it unseen.
	Rewriters Rewriters
	// Remaining is the owner of the lines that no source knows.
	Remaining record.Owner
}

// Related are the commits in which a new commit's lines may be found. They only say where to look: content decides.
type Related struct {
	// Originals are commits that the new one is known to be made from.
	Originals []string
	// Undone are commits that a reset gave up, whose lines may have stayed in the working tree.
	Undone []string
	// Visited are other commits that were checked out lately.
	Visited []string
	// Branches lists the latest branches and ancestors. It costs a process, and may be nil.
	Branches func() []string
}

// How many of a path's latest records are searched.
const (
	DeepSearch  = 256
	QuickSearch = 16
)

// Assign gives each new line an owner.
func (d *Draft) Assign(ctx context.Context, e Evidence) error {
	for _, next := range sources() {
		if err := next(ctx, d, e); err != nil {
			return err
		}
	}
	// A read that failed must not pass for an object that is missing.
	return cmp.Or(ctx.Err(), d.history.Objects.Err())
}

// unknownWhereDoubtful takes the lines that are probably not the committer's.
func unknownWhereDoubtful(_ context.Context, d *Draft, _ Evidence) error {
	for _, f := range d.files {
		for _, j := range f.doubtful {
			if !f.assigned(j) {
				f.owners.set(j, record.ReasonFromGit.Owner())
			}
		}
		f.dropAssigned()
	}
	return nil
}

func remainingLines(_ context.Context, d *Draft, e Evidence) error {
	d.remaining = e.Remaining
	if e.Consume && e.Journal.Damaged > 0 {
		d.remaining = record.ReasonDamaged.Owner() // The lost part of the journal may have claimed them.
	}
	return nil
}
