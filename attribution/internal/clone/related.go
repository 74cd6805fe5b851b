package clone

import (
	"context"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/internal/githook"
	"github.com/trace/trace/attribution/internal/githook/reflog"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// evidenceFor reads off a commit's message, and the log up to it, where its lines may come from.
func (c *Clone) evidenceFor(ctx context.Context, commit *objects.Commit, log reflog.Log, knownOriginals []string) assign.Evidence {
	replayed := false
	depth := assign.QuickSearch
	if last := len(log) - 1; last >= 0 && log[last].New == commit.ID {
		replayed = log[last].Replays()
		knownOriginals = slices.Concat(knownOriginals, c.keptOriginals(commit.ID), c.keptOriginals(log[last].Replaced...))
		depth += len(log[last].Replaced)
		if log[last].Action == "commit" {
			log = log[:last]
		}
	}
	givenUp, visited, rebased := log.Sources()
	named := githook.NamedIn(ctx, c.objects, commit.Message)
	originals := slices.Concat(knownOriginals, c.rebaseOriginals(ctx, commit, rebased), named, givenUp)
	evidence := assign.Evidence{
		Journal:     c.ledger(ctx),
		SearchDepth: depth,
		Rewritten:   replayed || len(originals) > 0,
		Remaining:   record.Owner{Kind: record.Human},
		Related: assign.Related{
			Originals: originals, Undone: log.Undone(), Visited: visited,
			Branches: func() []string { return c.branchesAndAncestors(ctx, commit) },
		},
	}
	if replayed {
		evidence.Remaining = record.ReasonFromGit.Owner() // Git wrote every line.
	}
	evidence.Unwatched = readUnwatched(c.ws).Work
	if commit.ID != "" {
		evidence.Rewriters = &rewriters{clone: c, commit: commit}
	}
	evidence.Modified = c.modified
	evidence.Drafts = c.latestDrafts
	evidence.HiddenWriters = func(changes []objects.Change) map[string]record.Owner { return c.hiddenWriters(ctx, commit, changes) }
	c.addUnwatched(&evidence, c.ws.GitDir)
	return evidence
}

// rebaseOriginals returns a rebased commit's original, and then the later commits of its branch, which may be its fixups.
func (c *Clone) rebaseOriginals(ctx context.Context, commit *objects.Commit, oldTip string) []string {
	const depth, most = 256, 16
	var passed []string
	wanted := 1
	for id := oldTip; id != "" && len(passed) < depth; {
		old, err := c.objects.Commit(ctx, id)
		if err != nil || (len(old.Parents) == 0 && old.Author != commit.Author) {
			break
		}
		passed = append(passed, id)
		if old.Author == commit.Author {
			wanted = len(passed)
		}
		isOriginal := old.Author == commit.Author && old.Subject() == commit.Subject()
		if isOriginal || len(old.Parents) == 0 {
			break
		}
		id = old.Parents[0]
	}
	passed = passed[:min(wanted, len(passed))]
	slices.Reverse(passed)
	if len(passed) > most {
		passed = append(passed[:most], oldTip)
	}
	return passed
}

// branchesAndAncestors returns the commits that lines most often come from when nothing says so.
func (c *Clone) branchesAndAncestors(ctx context.Context, commit *objects.Commit) []string {
	const tipsInHook, ancestors = 8, 4
	ids := c.tips(ctx, commit)
	if c.mode != Thorough {
		ids = ids[:min(len(ids), tipsInHook)]
	}
	parents := commit.Parents
	for n := 0; n <= ancestors && len(parents) > 0; n++ {
		ids = append(ids, parents[0])
		parents = c.objects.Parents(ctx, parents[0])
	}
	return ids
}

// tips returns the latest branches that are not newer than a commit.
func (c *Clone) tips(ctx context.Context, commit *objects.Commit) []string {
	if c.branches == nil {
		out, _ := c.objects.Git(ctx, "for-each-ref", "--sort=-committerdate", "--count=32", "--format=%(objectname)", "refs/heads", "refs/remotes")
		c.branches = append([]string{}, strings.Fields(out)...)
	}
	return slices.DeleteFunc(slices.Clone(c.branches), func(id string) bool {
		tip, err := c.objects.Commit(ctx, id)
		return err != nil || tip.Committer.Time > commit.Committer.Time || c.pending[id]
	})
}
