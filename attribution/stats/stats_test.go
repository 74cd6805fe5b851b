package stats_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/tracecore/gittest"
)

var (
	claude = record.Owner{Kind: record.AI, Session: "s1", Agent: "claude-code", Model: "sonnet", Call: "c1"}
	codex  = record.Owner{Kind: record.AI, Session: "s2", Agent: "codex"}
	person = record.Owner{Kind: record.Human}
)

type canned struct{}

func lines(count int, owner record.Owner) []record.Span {
	return []record.Span{{Start: 1, End: count, Owner: owner}}
}

func (canned) Walk(_ context.Context, _ []string, visit func(attribution.Commit) error) error {
	sunday := time.Date(2026, 1, 4, 23, 0, 0, 0, time.UTC)
	for _, commit := range []attribution.Commit{
		{ID: "1", Author: "ann", Email: "ANN@example.com", Time: sunday, Basis: attribution.Recorded, Record: record.Record{
			Files:     []record.File{{Path: "src/a", Added: lines(10, claude)}, {Path: "top", Added: lines(3, person)}},
			LeftOut:   []record.LeftOut{{Path: "go.sum", Reason: "lockfile"}},
			Generated: map[string]record.Counts{"s1": {Added: 15}},
		}},
		{ID: "2", Author: "Bo", Email: "bo@example.com", Time: sunday.Add(2 * time.Hour), Basis: attribution.Derived, Record: record.Record{
			Files:     []record.File{{Path: "doc/deep/b", Added: lines(4, claude)}, {Path: "src/a", Added: lines(2, codex), Removed: lines(1, codex)}},
			LeftOut:   []record.LeftOut{{Path: "go.sum", Reason: "lockfile"}},
			Generated: map[string]record.Counts{"s1": {Added: 20}, "s2": {Added: 2}},
		}},
		{ID: "3", Author: "Ann", Email: "ann@example.com", Time: sunday.Add(3 * time.Hour), Basis: attribution.Unrecorded},
	} {
		if err := visit(commit); err != nil {
			return err
		}
	}
	return nil
}

func (canned) Surviving(context.Context, string, []string, func(string) bool) ([]attribution.Blame, error) {
	return []attribution.Blame{{Path: "src/a", Ranges: []attribution.Range{{Start: 1, End: 9, Owner: claude, Commit: "1"}}}}, nil
}

func ExampleHistory_By() {
	// In a program, the source is what attribution.Open returns.
	history, _ := stats.Collect(context.Background(), canned{}, []string{"main"}, "main", nil)
	for _, group := range history.By(stats.Agent) {
		fmt.Println(group.Name, group.Added(), group.AIAlive+group.HumanAlive+group.UnknownAlive)
	}
	// Output:
	// claude-code 14 9
	// (no agent) 3 0
	// codex 2 0
}

func TestGroupsAddUpToTheTotal(t *testing.T) {
	t.Parallel()
	history, err := stats.Collect(t.Context(), canned{}, nil, "", nil)
	require.NoError(t, err)
	history.Usage["s1"] = stats.Usage{Input: 100, CostUSD: 1.5}
	assert.Equal(t, []string{"s1", "s2"}, history.Sessions())
	assert.Len(t, history.LeftOut, 1)
	assert.Equal(t, stats.Group{
		Commits: 3, Recorded: 1, Derived: 1, AIAdded: 16, HumanAdded: 3, AIRemoved: 1, AIAlive: 9, Generated: 22,
		Sessions: 2, SessionsWithUsage: 1, Usage: stats.Usage{Input: 100, CostUSD: 1.5},
	}, history.Total())
	for dimension, want := range map[stats.Dimension][]string{
		stats.Author:  {"Ann <ann@example.com>", "Bo <bo@example.com>"},
		stats.Model:   {"sonnet", stats.NoAgent, stats.UnknownModel},
		stats.Folder:  {"src", "doc", "."},
		stats.Week:    {"2025-12-29", "2026-01-05"},
		stats.File:    {"src/a", "doc/deep/b", "top"},
		stats.Session: {"s1", stats.NoAgent, "s2"},
	} {
		var names []string
		var added, generated, sessions int
		groups := history.By(dimension)
		for _, g := range groups {
			names, added, generated, sessions = append(names, g.Name), added+g.Added(), generated+g.Generated, sessions+g.Sessions
		}
		assert.Equal(t, want, names)
		assert.Equal(t, []int{19, 22, 2}, []int{added, generated, sessions}, dimension)
		assert.InDelta(t, 1.5, groups[0].CostUSD, 0, "a session counts where it wrote most")
	}
}

func TestAliveFollowsMergesAndRenamesAndEndsAtTheRange(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Sh("seq -f 'base_%g = 1' 20 > a; git add .; git commit -qm Base; git tag base")
	repo.Sh("git checkout -qb side; seq -f 'side_%g = 1' 5 >> a; seq 4 > gone; git add .; git commit -qm Side; git checkout -q -")
	repo.Sh("{ seq -f 'top_%g = 1' 3; cat a; } > b; mv b a; git commit -qam Top; git merge -q --no-edit side")
	repo.Sh("grep -v side_2 a > moved; git rm -q a gone; git add .; git commit -qm Move")
	repository := attribution.OpenBare(repo.Runner())
	defer repository.Close()
	read := 0
	history, err := stats.Collect(t.Context(), repository, []string{"HEAD", "^base"}, "HEAD", func(n int) { read = n })
	require.NoError(t, err)
	assert.Equal(t, stats.Group{Commits: 4, UnknownAdded: 12, UnknownRemoved: 5, UnknownAlive: 7}, history.Total())
	assert.Equal(t, 4, read)

	_, err = stats.Collect(t.Context(), repository, []string{"nope"}, "HEAD", nil)
	assert.Error(t, err)
}
