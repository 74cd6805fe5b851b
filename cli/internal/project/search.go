package project

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/trace/trace/cli/internal/search"
	"github.com/trace/trace/evidence/session"
)

// Found is a session that a search found, with its commits. It is redacted.
type Found struct {
	search.Hit
	Commits []Commit `json:"commits"`
}

// Search returns the best of the sessions that have every word, and the number of all of them.
func (p *Project) Search(ctx context.Context, query search.Query, limit int) (best []Found, total int, err error) {
	var index search.Index
	if _, err := os.Stat(p.Workspace.Dir); err == nil { // Nothing is written where nobody has opted in.
		index.Dir = p.Workspace.Private("cache", "search")
	}
	progress := p.start("Reading sessions")
	defer progress.Done()
	rules := rulesOf(p.Workspace)
	ids := p.SessionIDs(ctx)
	index.KeepOnly(ids)
	var hits []search.Hit
	for i, id := range ids {
		key := fmt.Sprintf("%x", sha256.Sum256([]byte(rules+p.SessionVersion(ctx, id))))
		hit, found, err := index.Find(query, id, key, func() (*session.Session, error) { return p.Session(ctx, id) })
		if err != nil {
			p.warn(err.Error())
		} else if found {
			hits = append(hits, hit)
		}
		progress.Set(i + 1)
	}
	search.Sort(hits)
	total = len(hits)
	hits = hits[:min(limit, total)]
	var sessions []string
	for _, hit := range hits {
		sessions = append(sessions, hit.Session)
	}
	commits := p.CommitsOf(ctx, sessions)
	best = []Found{}
	for _, hit := range hits {
		best = append(best, Found{Hit: hit, Commits: append([]Commit{}, commits[hit.Session]...)})
	}
	return best, total, ctx.Err()
}
