// Package pushed tells whose work a push carries.
package pushed

import (
	"context"
	"math/big"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/clone"
	"github.com/trace/trace/attribution/internal/githook"
	"github.com/trace/trace/attribution/internal/objects"
)

// Work is what a push brings to a remote.
type Work struct {
	// Commits are those that the remote is not known to have, parents first.
	Commits []string
	// Revs holds, for each session that they touch, the pushed ref with most of its work.
	Revs map[string]string
}

// Find reads the updates of a push. It records the commits that other programs made.
func Find(ctx context.Context, c *clone.Clone, remote string, updates []githook.Update) (Work, error) {
	store := c.History().Objects
	work := Work{Revs: map[string]string{}}
	var tips, revs []string
	for _, u := range updates {
		tip, err := store.Resolve(ctx, u.Local)
		if err == nil { // A tag may name a blob.
			tips = append(tips, tip)
			revs = append(revs, u.Rev)
		}
	}
	if len(tips) == 0 {
		return work, nil
	}
	ids, err := store.RevListOf(ctx, tips, knownTo(ctx, store, remote, updates)...)
	if err != nil {
		return work, err
	}
	work.Commits = ids
	found, err := touches(ctx, c, ids)
	if err != nil {
		return work, err
	}
	for session, weights := range weigh(found, reachedBy(ctx, store, tips, ids), len(tips)) {
		if most := slices.Max(weights); most > 0 {
			work.Revs[session] = revs[slices.Index(weights, most)]
		}
	}
	return work, nil
}

// reachedBy gives each commit, of a list with parents first, a bit for each tip that has it.
func reachedBy(ctx context.Context, store *objects.Store, tips, ids []string) map[string]*big.Int {
	reached := make(map[string]*big.Int, len(ids))
	for _, id := range ids {
		reached[id] = new(big.Int)
	}
	for n, tip := range tips {
		if bits := reached[tip]; bits != nil {
			bits.SetBit(bits, n, 1)
		}
	}
	for _, id := range slices.Backward(ids) {
		for _, parent := range store.Parents(ctx, id) {
			if bits := reached[parent]; bits != nil {
				bits.Or(bits, reached[id])
			}
		}
	}
	return reached
}

// weigh counts, for each session and tip, the touches that the tip has.
func weigh(found []touch, reached map[string]*big.Int, tips int) map[string][]int {
	weights := map[string][]int{}
	for _, t := range found {
		bits := new(big.Int)
		for _, id := range t.by {
			bits.Or(bits, reached[id])
		}
		for _, session := range t.sessions {
			if weights[session] == nil {
				weights[session] = make([]int, tips)
			}
			for n := range tips {
				weights[session][n] += int(bits.Bit(n))
			}
		}
	}
	return weights
}

// knownTo returns the rev-list arguments that leave out what the remote had before the push.
func knownTo(ctx context.Context, store *objects.Store, remote string, updates []githook.Update) []string {
	known := []string{"--not"}
	tips := []string{}
	for _, u := range updates {
		if id, err := store.Resolve(ctx, u.Remote); err == nil && objects.IsID(u.Remote) {
			tips = append(tips, id)
		}
		// Where git hooks are off, a push is seen afterwards, when its tracking branch has already moved.
		tracking := remote + "/" + strings.TrimPrefix(u.RemoteRef, "refs/heads/")
		if id, err := store.Resolve(ctx, "refs/remotes/"+tracking); err == nil && id == u.Local {
			known = append(known, "--exclude="+tracking, "--exclude="+remote+"/HEAD")
		}
	}
	return append(append(known, "--remotes="+remote), tips...)
}
