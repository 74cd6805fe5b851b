package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/cli/internal/search"
)

// An answer takes room in the agent's context, so each of its parts is bounded.
const (
	mostRanges = 40
	mostHits   = 8
	mostTurns  = 15
	mostListed = 5
	// Sizes are in bytes.
	shortText     = 300
	longText      = 1500
	largestAnswer = 32 << 10
)

type blameInput struct {
	Path string `json:"path" jsonschema:"the file, from the root of the repository"`
	From int    `json:"from,omitempty" jsonschema:"the line to start at, when an answer gave next"`
}

type blameAnswer struct {
	attribution.Blame
	// Lines counts the whole file by owner.
	Lines map[attribution.Kind]int `json:"lines"`
	Next  int                      `json:"next,omitempty"`
}

func blame(ctx context.Context, source *project.Project, in blameInput) (any, error) {
	file, err := blameInside(ctx, source, in.Path)
	if err != nil {
		return nil, err
	}
	answer := blameAnswer{Blame: file.Blame, Lines: map[attribution.Kind]int{}}
	for _, r := range file.Ranges {
		answer.Lines[r.Kind] += r.End - r.Start + 1
	}
	answer.Ranges = slices.DeleteFunc(answer.Ranges, func(r attribution.Range) bool { return r.End < in.From })
	if len(answer.Ranges) > mostRanges {
		answer.Next = answer.Ranges[mostRanges].Start
		answer.Ranges = answer.Ranges[:mostRanges]
	}
	return answer, nil
}

func blameInside(ctx context.Context, source *project.Project, name string) (project.File, error) {
	path, err := source.PathInside(ctx, name)
	if err != nil {
		return project.File{}, err
	}
	return source.Blame(ctx, "", path)
}

type whyInput struct {
	Path string `json:"path" jsonschema:"the file, from the root of the repository"`
	Line int    `json:"line" jsonschema:"the line in the file as it is on disk, counting from 1"`
}

func why(ctx context.Context, source *project.Project, in whyInput) (any, error) {
	file, err := blameInside(ctx, source, in.Path)
	if err != nil {
		return nil, err
	}
	e, err := source.Explain(ctx, file, in.Line)
	if err != nil {
		return nil, err
	}
	if e.Kind == attribution.Unknown {
		e.Note = project.DescribeOwner(e.Range)
	}
	if e.Prompt == e.Request {
		e.Prompt = project.Said{}
	}
	e.Text = clip(e.Text, shortText)
	e.CommitTitle = clip(e.CommitTitle, shortText)
	for _, said := range []*project.Said{&e.Request, &e.Prompt, &e.Plan, &e.Reply} {
		said.Text = clip(said.Text, longText)
	}
	e.FollowUps = clipAll(e.FollowUps)
	e.Instructions = clipAll(e.Instructions)
	if e.ToolCall != nil {
		e.ToolCall.Input = nil // The agent can read the file.
	}
	return e, nil
}

type searchInput struct {
	Query string `json:"query" jsonschema:"a few words, all of which a session must have"`
}

func find(ctx context.Context, source *project.Project, in searchInput) (any, error) {
	query, hasWords := search.Parse(in.Query)
	if !hasWords {
		return nil, errors.New("give the words to look for")
	}
	best, total, err := source.Search(ctx, query, mostHits)
	for i := range best {
		best[i].Commits = clipCommits(best[i].Commits)
	}
	return map[string]any{"sessions": best, "total": total}, err
}

type sessionInput struct {
	ID   string `json:"id" jsonschema:"a session's id or the start of one, a commit, or the word last"`
	From int    `json:"from,omitempty" jsonschema:"the turn to start at, when an answer gave next"`
}

type sessionAnswer struct {
	Session string           `json:"session"`
	Agent   string           `json:"agent"`
	Model   string           `json:"model,omitempty"`
	Commits []project.Commit `json:"commits,omitempty"`
	Turns   []project.Turn   `json:"turns"`
	Next    int              `json:"next,omitempty"`
}

func outline(ctx context.Context, source *project.Project, in sessionInput) (any, error) {
	ids, err := source.SessionsNamed(ctx, strings.TrimSpace(in.ID))
	if err != nil {
		return nil, err
	}
	if len(ids) > 1 {
		return nil, fmt.Errorf("the commit has several sessions, so ask for one of them: %s", strings.Join(ids, " "))
	}
	whole, err := source.Session(ctx, ids[0])
	if err != nil {
		return nil, err
	}
	answer := sessionAnswer{Session: whole.Session.ID, Agent: whole.Agent.Name, Model: whole.Model.Primary}
	answer.Commits = clipCommits(source.CommitsOf(ctx, ids)[ids[0]])
	answer.Turns = slices.DeleteFunc(project.Outline(whole), func(turn project.Turn) bool { return turn.Number < in.From })
	if len(answer.Turns) > mostTurns {
		answer.Next = answer.Turns[mostTurns].Number
		answer.Turns = answer.Turns[:mostTurns]
	}
	for i := range answer.Turns {
		turn := &answer.Turns[i]
		turn.Prompt = clip(turn.Prompt, shortText)
		turn.Reply = clip(turn.Reply, shortText)
		turn.Files = firstFew(turn.Files)
	}
	return answer, nil
}

func firstFew[T any](list []T) []T { return list[:min(len(list), mostListed)] }

func clipAll(list []project.Said) []project.Said {
	list = firstFew(list)
	for i := range list {
		list[i].Text = clip(list[i].Text, shortText)
	}
	return list
}

func clipCommits(list []project.Commit) []project.Commit {
	list = firstFew(list)
	for i := range list {
		list[i].Title = clip(list[i].Title, shortText)
	}
	return list
}

// clip shortens a text that is redacted already: a secret that was cut is no longer recognised.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}
