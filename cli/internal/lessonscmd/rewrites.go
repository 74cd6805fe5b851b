package lessonscmd

import (
	"errors"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/lessons/mine"
	"github.com/trace/trace/tracecore/workspace"
)

// firstReach is how many commits a scan goes back when it has no place to resume from.
const firstReach = "200"

// rewrites lists a person's changes to agents' lines: those in the commits
// after since, and those made before the lines were committed.
func (c clone) rewrites(since string) ([]mine.Rewrite, string, error) {
	w, err := workspace.Open(c.ctx, c.dir, c.env)
	if err != nil {
		return nil, since, nil // listing the sessions has said why
	}
	committed, head, err := c.committed(w, since)
	uncommitted, journalErr := c.overwrites(w)
	return append(committed, uncommitted...), head, errors.Join(err, journalErr)
}

func (c clone) committed(w workspace.Workspace, since string) ([]mine.Rewrite, string, error) {
	resolve := func(rev string) string {
		id, _ := w.Git().Line(c.ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", rev+"^{commit}")
		return id
	}
	head := resolve("HEAD")
	if head == "" || head == since {
		return nil, since, nil
	}
	revs := []string{head}
	if base := resolve(since); since != "" && base != "" {
		revs = append(revs, "^"+base)
	} else if base := resolve(head + "~" + firstReach); base != "" {
		revs = append(revs, "^"+base)
	}
	repository := attribution.Open(w)
	defer repository.Close()
	found, err := repository.Rewrites(c.ctx, revs)
	var rewrites []mine.Rewrite
	for _, r := range found {
		// Without the commit's id, a rebase does not count the same change again.
		origin := mine.Origin{Session: r.Agent.Session, Dir: w.Primary, Message: r.Agent.Call}
		rewrites = append(rewrites, mine.Rewrite{Origin: origin, Path: r.Path, Before: r.Before, After: r.After})
	}
	return rewrites, head, err
}
