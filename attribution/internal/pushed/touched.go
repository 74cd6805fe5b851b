package pushed

import (
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/clone"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

const (
	// mostFollowedUp is the most sessions whose work one commit follows up. One that
	// takes lines from more, such as a rename, is no reason to make their evidence again.
	mostFollowedUp = 5
	// longPush is the number of commits from which only stored records are counted, as far as they name every session.
	longPush = 200
)

// touch says that some pushed commits carry a commit's sessions, or remove its lines.
type touch struct {
	by       []string
	sessions []string
}

// touches reads each commit once.
func touches(ctx context.Context, c *clone.Clone, ids []string) ([]touch, error) {
	history := c.History()
	var stored []touch
	named := map[string]bool{}
	times := map[string]int64{}
	err := history.Notes.Each(ctx, ids, func(commit *objects.Commit) error {
		c.Adopt(ctx, commit)
		times[commit.ID] = commit.Committer.Time
		if note := history.Notes.Of(ctx, commit.ID); note.Describes(commit) {
			sessions := note.Record.Sessions()
			stored = append(stored, touch{by: []string{commit.ID}, sessions: sessions})
			for _, session := range sessions {
				named[session] = true
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(ids) < longPush {
		return allTouches(ctx, c, ids)
	}
	// A commit cannot touch a session that came after it.
	firstOther := history.Notes.FirstOther(ctx, named)
	isEarlier := func(id string) bool { return times[id]+notes.ClockSlack < firstOther }
	stored = slices.DeleteFunc(stored, func(t touch) bool { return !isEarlier(t.by[0]) })
	later, err := allTouches(ctx, c, slices.DeleteFunc(slices.Clone(ids), isEarlier))
	return append(stored, later...), err
}

func allTouches(ctx context.Context, c *clone.Clone, ids []string) ([]touch, error) {
	history := c.History()
	var found []touch
	tracer := &blame.Tracer{History: history, RecordedOnly: true}
	removed := map[string][]map[int]*blame.Answer{}
	err := history.Notes.Each(ctx, ids, func(commit *objects.Commit) error {
		if history.Notes.Predates(ctx, commit) {
			return nil
		}
		resolved, err := c.Best(ctx, commit, "")
		if err != nil {
			return err
		}
		found = append(found, touch{by: []string{commit.ID}, sessions: resolved.Record.Sessions()})
		for _, file := range resolved.Record.Files {
			removed[commit.ID] = append(removed[commit.ID], tracer.AskRemoved(ctx, commit.Parents, file))
		}
		return nil
	})
	if err == nil {
		err = tracer.Run(ctx)
	}
	if err != nil {
		return nil, err
	}
	lost, err := losses(ctx, c, removed)
	return append(found, lost...), err
}

// losses returns a touch for each commit whose lines are removed, given the answers about the lines that each pushed commit removes.
func losses(ctx context.Context, c *clone.Clone, removed map[string][]map[int]*blame.Answer) ([]touch, error) {
	byWriter := map[string]*touch{}
	for remover, files := range removed {
		var lost []*touch
		sessions := map[string]bool{}
		for writer := range writers(files) {
			if byWriter[writer] == nil {
				of, err := sessionsOf(ctx, c, writer)
				if err != nil {
					return nil, err
				}
				byWriter[writer] = &touch{sessions: of}
			}
			lost = append(lost, byWriter[writer])
			for _, session := range byWriter[writer].sessions {
				sessions[session] = true
			}
		}
		if len(sessions) > mostFollowedUp {
			continue
		}
		for _, t := range lost {
			t.by = append(t.by, remover)
		}
	}
	var found []touch
	for _, t := range byWriter {
		if len(t.by) > 0 {
			found = append(found, *t)
		}
	}
	return found, nil
}

func sessionsOf(ctx context.Context, c *clone.Clone, id string) ([]string, error) {
	commit, err := c.History().Objects.Commit(ctx, id)
	if err != nil {
		return nil, ctx.Err() // A missing commit names no session.
	}
	resolved, err := c.Best(ctx, commit, "")
	if err != nil {
		return nil, err
	}
	return resolved.Record.Sessions(), nil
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
