package lessonscmd

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/lessons/mine"
	"github.com/trace/trace/tracecore/agent"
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
	uncommitted, journalErr := attribution.UncommittedRewrites(c.ctx, w, func(session string, since time.Time) bool {
		return c.undidItself(w, session, since)
	})
	var rewrites []mine.Rewrite
	for _, r := range append(committed, uncommitted...) {
		// Without the commit's id, a rebase does not count the same change again.
		origin := mine.Origin{Session: r.Agent.Session, Dir: w.Primary, Message: r.Agent.Call}
		rewrites = append(rewrites, mine.Rewrite{Origin: origin, Path: r.Path, Before: r.Before, After: r.After})
	}
	return rewrites, head, errors.Join(err, journalErr)
}

func (c clone) committed(w workspace.Workspace, since string) ([]attribution.Rewrite, string, error) {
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
	source := project.Open(w, project.Options{Now: time.Now})
	defer source.Close()
	found, err := source.Rewrites(c.ctx, revs)
	return found, head, err
}

// undidItself reports whether a session may have discarded its own work with
// git, which the journal does not record, since git is no author.
func (c clone) undidItself(w workspace.Workspace, session string, since time.Time) bool {
	recorded, err := recording.Session(w, session)
	if err != nil {
		return true
	}
	undid := false
	transcript, _ := recorded.Transcript(c.ctx) // listing the sessions has reported any fault
	_, _ = recorded.Provider.Read(c.ctx, transcript, func(entry agent.Entry) error {
		for _, turn := range mine.Turns(entry.JSON) {
			recent := turn.Time.IsZero() || turn.Time.After(since.Add(-time.Second))
			if turn.Kind == mine.ToolCall && recent && discardsWork(turn.Trigger) {
				undid = true
			}
		}
		return nil
	})
	return undid
}

func discardsWork(command string) bool {
	words := strings.Fields(command)
	has := func(word string) bool { return slices.Contains(words, word) }
	return has("git") && slices.ContainsFunc([]string{"restore", "checkout", "reset", "stash", "switch"}, has)
}
