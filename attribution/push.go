package attribution

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/tracecore/workspace"
)

// Push is what a push means for attribution.
type Push struct {
	// Commits are those that the remote is not known to have, parents first.
	Commits []string
	// Sessions have lines in those commits, or lost lines to them. Some may have been recorded in other clones.
	Sessions []PushedSession
	Warnings []string
}

// PushedSession is a session whose evidence is due, and the revision to give to [Filter].
type PushedSession struct{ ID, Rev string }

type update struct{ rev, local, remoteRef, remote string }

// parseUpdates reads the pre-push hook's input. It drops deletions and our own refs, and puts branches first.
func parseUpdates(text string) []update {
	var updates []update
	for line := range strings.Lines(text) {
		// The local name is as the user typed it, and may hold spaces.
		fields := strings.Fields(line)
		n := len(fields)
		if n < 4 || !objects.IsID(fields[n-3]) || strings.HasPrefix(fields[n-2], "refs/notes/") || strings.HasPrefix(fields[n-2], "refs/trace/") {
			continue
		}
		u := update{fields[0], fields[n-3], fields[n-2], fields[n-1]}
		if (u.rev != "HEAD" && !strings.HasPrefix(u.rev, "refs/")) || n > 4 {
			u.rev = u.local
		}
		updates = append(updates, u)
	}
	isTag := func(u update) int { return strings.Count(u.rev, "refs/tags/") }
	slices.SortStableFunc(updates, func(a, b update) int { return cmp.Compare(isTag(a), isTag(b)) })
	return updates
}

// PrePush is the first half of the pre-push hook, whose remote name and input
// it takes. It records what the hooks missed, and says whose evidence is due.
func PrePush(ctx context.Context, ws workspace.Workspace, remote string, updates io.Reader) (Push, error) {
	input, err := io.ReadAll(updates)
	if err != nil {
		return Push{}, err
	}
	var push Push
	err = writing(ctx, ws, func(c *clone) (err error) {
		c.catchUp(ctx)
		push, err = c.push(ctx, remote, parseUpdates(string(input)))
		push.Warnings = c.repo.Warnings()
		return err
	})
	return push, err
}

// knownTo returns the rev-list arguments that leave out what the remote had before the push.
func (c *clone) knownTo(ctx context.Context, remote string, updates []update) []string {
	known := []string{"--not"}
	tips := []string{}
	for _, u := range updates {
		if id, err := c.repo.store.Resolve(ctx, u.remote); err == nil && objects.IsID(u.remote) {
			tips = append(tips, id)
		}
		// Where git hooks are off, a push is seen afterwards, when its tracking branch has already moved.
		tracking := remote + "/" + strings.TrimPrefix(u.remoteRef, "refs/heads/")
		if id, err := c.repo.store.Resolve(ctx, "refs/remotes/"+tracking); err == nil && id == u.local {
			known = append(known, "--exclude="+tracking, "--exclude="+remote+"/HEAD")
		}
	}
	return append(append(known, "--remotes="+remote), tips...)
}

func (c *clone) push(ctx context.Context, remote string, updates []update) (Push, error) {
	r := c.repo
	known := c.knownTo(ctx, remote, updates)
	var push Push
	seen := map[string]bool{}
	revs := map[string]string{}
	weights := map[string]int{}
	for _, u := range updates {
		tip, err := r.store.Resolve(ctx, u.local)
		if err != nil {
			continue // A tag may name a blob.
		}
		ids, err := r.list(ctx, append([]string{tip}, known...)...)
		if err != nil {
			return push, err
		}
		for _, id := range ids {
			if !seen[id] {
				seen[id] = true
				push.Commits = append(push.Commits, id)
			}
		}
		touched, err := c.sessionsTouched(ctx, ids)
		if err != nil {
			return push, err
		}
		// Of several refs, the one with most of a session's work speaks for it.
		for session, weight := range touched {
			if weight > weights[session] {
				revs[session] = u.rev
				weights[session] = weight
			}
		}
	}
	for _, session := range slices.Sorted(maps.Keys(revs)) {
		push.Sessions = append(push.Sessions, PushedSession{session, revs[session]})
	}
	return push, nil
}

// sessionsTouched counts, for each session, its commits and the lines of them that these commits remove.
func (c *clone) sessionsTouched(ctx context.Context, ids []string) (map[string]int, error) {
	r := c.repo
	touched := map[string]int{}
	t := &tracer{repo: r, recordedOnly: true}
	var removed []map[int]*answer
	err := r.each(ctx, ids, func(commit *objects.Commit) error {
		c.adopt(ctx, []*objects.Commit{commit})
		if r.notes.index(ctx).predates(commit.Committer.Time) {
			return nil
		}
		resolved, err := r.resolve(ctx, commit)
		if err != nil {
			return err
		}
		for _, session := range resolved.record.Sessions() {
			touched[session]++
		}
		for _, file := range resolved.record.Files {
			removed = append(removed, t.askRemoved(ctx, commit.Parents, file))
		}
		return nil
	})
	if err == nil {
		err = t.run(ctx)
	}
	writers := map[string]bool{}
	for _, answers := range removed {
		for _, a := range answers {
			writers[a.commit] = writers[a.commit] || a.owner.Kind != Unknown
		}
	}
	for id, known := range writers {
		if commit, readErr := r.store.Commit(ctx, id); known && readErr == nil {
			resolved, resolveErr := r.resolve(ctx, commit)
			if resolveErr != nil {
				return nil, resolveErr
			}
			for _, session := range resolved.record.Sessions() {
				touched[session]++
			}
		}
	}
	return touched, err
}
