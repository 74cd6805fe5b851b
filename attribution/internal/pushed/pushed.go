// Package pushed tells whose work a push carries.
package pushed

import (
	"context"
	"strings"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/clone"
	"github.com/trace/trace/attribution/internal/githook"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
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
	known := knownTo(ctx, store, remote, updates)
	work := Work{Revs: map[string]string{}}
	seen := map[string]bool{}
	weights := map[string]int{}
	for _, u := range updates {
		tip, err := store.Resolve(ctx, u.Local)
		if err != nil {
			continue // A tag may name a blob.
		}
		ids, err := store.RevList(ctx, append([]string{tip}, known...)...)
		if err != nil {
			return work, err
		}
		for _, id := range ids {
			if !seen[id] {
				seen[id] = true
				work.Commits = append(work.Commits, id)
			}
		}
		touched, err := sessionsTouched(ctx, c, ids)
		if err != nil {
			return work, err
		}
		for session, weight := range touched {
			if weight > weights[session] {
				work.Revs[session] = u.Rev
				weights[session] = weight
			}
		}
	}
	return work, nil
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

// sessionsTouched counts, for each session, its commits among these, and its commits whose lines these remove.
func sessionsTouched(ctx context.Context, c *clone.Clone, ids []string) (map[string]int, error) {
	history := c.History()
	touched := map[string]int{}
	count := func(commit *objects.Commit) (*record.Record, error) {
		resolved, err := c.Best(ctx, commit, "")
		if err != nil {
			return nil, err
		}
		for _, session := range resolved.Record.Sessions() {
			touched[session]++
		}
		return resolved.Record, nil
	}
	tracer := &blame.Tracer{History: history, RecordedOnly: true}
	var removed []map[int]*blame.Answer
	err := history.Notes.Each(ctx, ids, func(commit *objects.Commit) error {
		c.Adopt(ctx, commit)
		if history.Notes.Predates(ctx, commit) {
			return nil
		}
		counted, err := count(commit)
		if err != nil {
			return err
		}
		for _, file := range counted.Files {
			removed = append(removed, tracer.AskRemoved(ctx, commit.Parents, file))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := tracer.Run(ctx); err != nil {
		return nil, err
	}
	for id := range writers(removed) {
		commit, err := history.Objects.Commit(ctx, id)
		if err != nil {
			continue
		}
		if _, err := count(commit); err != nil {
			return nil, err
		}
	}
	return touched, nil
}

// writers returns the commits that added lines of a known owner.
func writers(files []map[int]*blame.Answer) map[string]bool {
	commits := map[string]bool{}
	for _, answers := range files {
		for _, answer := range answers {
			if answer.Commit != "" && answer.Owner.Kind != record.Unknown {
				commits[answer.Commit] = true
			}
		}
	}
	return commits
}
