package clone

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/internal/githook"
	"github.com/trace/trace/attribution/internal/githook/reflog"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/workspace"
)

// How many bytes of a reflog are read.
const (
	recentLog = 32 << 10
	wholeLog  = 4 << 20
)

// missedCommit is the move of HEAD that made a commit, with the log up to and including it.
type missedCommit struct {
	reflog.Entry
	log    reflog.Log
	gitDir string
	// foreign marks a commit that plumbing or another program made, and pushed one of those that a remote has.
	foreign, pushed bool
}

// CatchUp works out the records that the hooks missed, in the order of their commits.
func (c *Clone) CatchUp(ctx context.Context) { c.catchUpExcept(ctx, "") }

func (c *Clone) catchUpExcept(ctx context.Context, skipped string) {
	if c.pending != nil {
		return
	}
	c.pending = map[string]bool{}
	begun, ok := readBeginning(c.ws)
	if !ok {
		return
	}
	missed := c.withoutLost(c.missed(ctx, begun), skipped)
	for _, m := range missed {
		c.pending[m.New] = true
	}
	for _, m := range missed {
		if ctx.Err() != nil {
			return
		}
		commit, err := c.objects.Commit(ctx, m.New)
		if err == nil && c.pending[m.New] && m.New != skipped {
			// Without a config, recording is on only while a session runs.
			surelyRecording := c.ws.Config.Enabled() && (!begun.guessed || m.Time != begun.Time)
			evidence := c.evidenceFor(ctx, commit, m.log, nil)
			if m.foreign {
				c.addForeignEvidence(ctx, &evidence, commit, m.log, begun)
			}
			c.addUnwatched(&evidence, m.gitDir)
			c.record(ctx, commit, evidence, surelyRecording && !m.pushed)
		}
		delete(c.pending, m.New)
	}
}

// withoutLost leaves out the commits that have had a record. The one that a hook is about to record needs no look.
func (c *Clone) withoutLost(missed []missedCommit, current string) []missedCommit {
	if !slices.ContainsFunc(missed, func(m missedCommit) bool { return m.New != current }) {
		return missed
	}
	wasRecorded := everRecorded(c.ws)
	return slices.DeleteFunc(missed, func(m missedCommit) bool { return wasRecorded(m.New) })
}

// missed lists the commits made here since recording began that have no note, oldest first.
func (c *Clone) missed(ctx context.Context, begun beginning) []missedCommit {
	dirs := []string{c.ws.GitDir}
	if c.mode == Thorough {
		dirs = gitDirs(c.ws)
	}
	var missed []missedCommit
	for _, dir := range dirs {
		log := c.logOf(ctx, dir)
		var foreign []missedCommit
		for n, entry := range slices.Backward(log) {
			if entry.IsForeign() && entry.Time >= begun.Time {
				foreign = append(foreign, missedCommit{Entry: entry, log: log[:n+1], gitDir: dir, foreign: true})
			}
			if !entry.Creates() || !begun.covers(entry.New, entry.Time) {
				continue
			}
			if !c.notes.Has(ctx, entry.New) {
				missed = append(missed, missedCommit{Entry: entry, log: log[:n+1], gitDir: dir})
			} else if c.mode != Thorough {
				break
			}
		}
		missed = append(missed, c.foreignCommits(ctx, foreign, missed, begun)...)
	}
	slices.Reverse(missed)
	slices.SortStableFunc(missed, func(a, b missedCommit) int {
		if a.gitDir != b.gitDir {
			return cmp.Compare(a.Time, b.Time)
		}
		return cmp.Or(cmp.Compare(a.Time, b.Time), len(a.log)-len(b.log))
	})
	return missed
}

// Adopt records a commit of unknown making if it holds lines from the journal. Its other lines are unknown.
func (c *Clone) Adopt(ctx context.Context, commit *objects.Commit) {
	begun, ok := readBeginning(c.ws)
	if !ok || !begun.covers(commit.ID, commit.Committer.Time) || c.notes.Has(ctx, commit.ID) {
		return
	}
	evidence := assign.Evidence{Journal: c.ledger(ctx), SearchDepth: assign.QuickSearch, Rewritten: true, Remaining: record.ReasonNoRecord.Owner()}
	c.record(ctx, commit, evidence, false)
}

func (c *Clone) logOf(ctx context.Context, gitDir string) reflog.Log {
	if log, ok := c.logs[gitDir]; ok {
		return log
	}
	size := int64(recentLog)
	if c.mode == Thorough || githook.IsRebasing(gitDir) {
		size = wholeLog
	}
	c.logs[gitDir] = reflog.Read(ctx, c.ws.Git(), gitDir, size).FoldFixups()
	return c.logs[gitDir]
}

// gitDirs returns the git folder of each working tree.
func gitDirs(ws workspace.Workspace) []string {
	dirs := []string{ws.CommonDir}
	linked, _ := os.ReadDir(filepath.Join(ws.CommonDir, "worktrees"))
	for _, entry := range linked {
		dirs = append(dirs, filepath.Join(ws.CommonDir, "worktrees", entry.Name()))
	}
	return dirs
}
