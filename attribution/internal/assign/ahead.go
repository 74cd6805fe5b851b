package assign

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/background"
	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/objects"
)

const (
	// filesAhead is the fewest files that are read before their turn. To wake a core for fewer costs more than it saves.
	filesAhead = 48
	// trustedStreak is how many commits must have been asked for in turn. Some callers want only a few of those that they expect.
	trustedStreak = 4
)

// lookahead reads the drafts of the commits that are expected next, so that
// another core matches their lines meanwhile. Only that matching leaves the caller's goroutine.
type lookahead struct {
	drafts []*Draft
	// latest is the commit that was asked for last, and streak counts those before it that came in turn.
	latest *objects.Commit
	streak int
}

// draft is [NewDraft] for a commit without a note.
func (a *lookahead) draft(ctx context.Context, history blame.History, commit *objects.Commit) (d *Draft, err error) {
	a.streak++
	if nextUnrecorded(ctx, history, a.latest) != commit {
		a.streak = 0
	}
	a.latest = commit
	at := slices.IndexFunc(a.drafts, func(d *Draft) bool { return d.commit == commit })
	if at >= 0 {
		d = a.drafts[at]
		a.drafts = slices.Delete(a.drafts, 0, at+1)
	} else {
		d, err = readInTurn(ctx, history, commit)
		a.drafts = nil
	}
	if a.streak >= trustedStreak && countFiles(a.drafts) < filesAhead {
		a.readMore(ctx, history)
	}
	return d, err
}

func (a *lookahead) readMore(ctx context.Context, history blame.History) {
	commit := a.latest
	if len(a.drafts) > 0 {
		commit = a.drafts[len(a.drafts)-1].commit
	}
	var read []*Draft
	for countFiles(a.drafts)+countFiles(read) < 2*filesAhead {
		commit = nextUnrecorded(ctx, history, commit)
		if commit == nil {
			break
		}
		d, err := readInTurn(ctx, history, commit)
		if err != nil {
			break // It fails again in its turn.
		}
		read = append(read, d)
	}
	// They start together, so that the other core is woken once.
	for _, d := range read {
		d.carried = background.Start(d.carrier())
	}
	a.drafts = append(a.drafts, read...)
}

// nextUnrecorded returns the first commit without a note that is expected after one, or nil.
func nextUnrecorded(ctx context.Context, history blame.History, commit *objects.Commit) *objects.Commit {
	for _, next := range history.Objects.ExpectedAfter(commit) {
		if !history.Notes.Has(ctx, next.ID) {
			return next
		}
	}
	return nil
}

func readInTurn(ctx context.Context, history blame.History, commit *objects.Commit) (*Draft, error) {
	d, err := NewDraft(ctx, history, commit)
	if err == nil {
		history.Objects.Passed(commit, d.changes)
	}
	return d, err
}

// countFiles counts a draft with no file as one.
func countFiles(drafts []*Draft) int {
	count := 0
	for _, d := range drafts {
		count += max(1, len(d.files))
	}
	return count
}
