package clone

import (
	"context"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/internal/githook/reflog"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// Plumbing and programs such as jj run no hook. The reflog only says that HEAD moved.

const (
	mostForeign = 512
	// earlierHeads is how many moves back a rewritten commit's original is sought.
	earlierHeads = 16
)

// foreignCommits returns the commits without a note that some moves brought, and that
// their mover committed since recording began. Both lists have the latest first.
func (c *Clone) foreignCommits(ctx context.Context, moves, known []missedCommit, begun beginning) []missedCommit {
	if len(moves) == 0 {
		return nil
	}
	seen := map[string]bool{}
	for _, m := range known {
		seen[m.New] = true
	}
	var found []missedCommit
	var ids []string
	for _, move := range slices.Backward(moves[:min(len(moves), mostForeign)]) {
		var brought []missedCommit
		for id := move.New; !seen[id] && len(ids) < mostForeign; {
			seen[id] = true
			commit, err := c.objects.Commit(ctx, id)
			if err != nil || commit.Committer.Email != move.Email || !begun.covers(id, commit.Committer.Time) || c.notes.Has(ctx, id) {
				break
			}
			made := move
			made.New = id
			brought = append(brought, made)
			ids = append(ids, id)
			if len(commit.Parents) > 0 {
				id = commit.Parents[0]
			}
		}
		found = append(brought, found...)
	}
	if len(ids) == 0 {
		return nil
	}
	// One that a remote has may have been made in another clone of the same person. If git fails, all count as such.
	local, _ := c.objects.Git(ctx, slices.Concat([]string{"rev-list"}, ids, []string{"--not", "--remotes", "--"})...)
	for n := range found {
		found[n].pushed = !strings.Contains(local, found[n].New)
	}
	return found
}

// addForeignEvidence looks at the earlier heads, since nothing says what such a commit was made from.
func (c *Clone) addForeignEvidence(ctx context.Context, e *assign.Evidence, commit *objects.Commit, log reflog.Log, begun beginning) {
	e.Rewritten = true
	for _, move := range slices.Backward(log[max(0, len(log)-earlierHeads):]) {
		earlier, err := c.objects.Commit(ctx, move.New)
		switch {
		case err != nil || earlier.ID == commit.ID || slices.Contains(earlier.Parents, commit.ID):
		case slices.Equal(earlier.Parents, commit.Parents) && earlier.Subject() == commit.Subject():
			e.Related.Originals = append(e.Related.Originals, earlier.ID)
		case earlier.Author == commit.Author:
			e.Related.Undone = append(e.Related.Undone, earlier.ID)
		default:
			e.Related.Visited = append(e.Related.Visited, earlier.ID)
		}
	}
	switch {
	case commit.Author.Email != commit.Committer.Email:
		e.Remaining = record.ReasonFromGit.Owner()
	case commit.Author.Time < begun.Time:
		e.Remaining = record.ReasonBeforeInit.Owner()
	}
}
