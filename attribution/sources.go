package attribution

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/internal/reflog"
	"github.com/trace/trace/tracecore/files"
)

// sources are the commits in which a new commit's lines may be found. They
// only say where to look: content decides, the same way for every git command.
type sources struct {
	// near are commits that the new one is known to be made from, and far others that were at hand.
	near, far []string
	// undone are commits that a reset gave up, whose lines may have stayed in the working tree.
	undone []string
	// around asks for a look at the branches and the latest ancestors too.
	around bool
	// replayed means that git wrote every line, so one that is not found is unknown.
	replayed bool
	// onlyIfClaimed asks for a record only if the journal has lines of the commit.
	onlyIfClaimed bool
}

// sourcesOf reads the sources off the commit's message and the log up to it.
func (c *clone) sourcesOf(ctx context.Context, commit *objects.Commit, log reflog.Log) sources {
	var from sources
	if n := len(log) - 1; n >= 0 && log[n].New == commit.ID {
		from.replayed = log[n].Replays()
		if log[n].Action == "commit" {
			log = log[:n]
		}
	}
	near, far, rebased := log.Sources()
	from.near = slices.Concat(c.originals(ctx, commit, rebased), c.namedIn(ctx, commit.Message), near)
	from.far = far
	from.undone = log.Undone()
	return from
}

// originals returns a rebased commit's original, and then the later commits of its branch, which may be its fixups.
func (c *clone) originals(ctx context.Context, commit *objects.Commit, tip string) []string {
	const reach, most = 256, 16
	var passed []string
	best := 0
	for id := tip; id != "" && len(passed) < reach; {
		old, err := c.repo.store.Commit(ctx, id)
		if err != nil || (len(old.Parents) == 0 && old.Author != commit.Author) {
			break
		}
		passed = append(passed, id)
		if old.Author == commit.Author {
			best = len(passed)
			if old.Subject() == commit.Subject() {
				break
			}
		}
		id = ""
		if len(old.Parents) > 0 {
			id = old.Parents[0]
		}
	}
	passed = passed[:max(best, min(1, len(passed)))]
	slices.Reverse(passed)
	if len(passed) > most {
		passed = append(passed[:most], tip)
	}
	return passed
}

// namedIn finds the commits that git names in the message of a revert, a cherry-pick or a squash.
func (c *clone) namedIn(ctx context.Context, message string) []string {
	const most = 16
	var named []string
	for line := range strings.Lines(message) {
		before, after, _ := strings.Cut(line, "commit ")
		id := after[:len(after)-len(strings.TrimLeft(after, "0123456789abcdef"))]
		switch {
		case !objects.IsID(id) || len(named) >= most:
		case before == "This reverts ":
			named = append(named, c.parentsOf(ctx, id)...)
		case before == "" || before == "(cherry picked from ":
			named = append(named, id)
		}
	}
	return named
}

func (c *clone) parentsOf(ctx context.Context, id string) []string {
	if commit, err := c.repo.store.Commit(ctx, id); err == nil {
		return commit.Parents
	}
	return nil
}

// operationSources names what a merge, cherry-pick, revert or squash under way brings in.
func (c *clone) operationSources(ctx context.Context) []string {
	ids := strings.Fields(c.gitFile("MERGE_HEAD"))
	for _, ref := range []string{"CHERRY_PICK_HEAD", "REVERT_HEAD"} {
		id := strings.TrimSpace(c.gitFile(ref))
		if exists(filepath.Join(c.ws.GitDir, "reftable")) {
			id, _ = c.repo.store.Resolve(ctx, ref)
		}
		if ref == "REVERT_HEAD" && id != "" {
			ids = append(ids, c.parentsOf(ctx, id)...)
		} else if id != "" {
			ids = append(ids, id)
		}
	}
	return append(ids, c.namedIn(ctx, c.gitFile("SQUASH_MSG"))...)
}

func (c *clone) gitFile(name string) string {
	data, _ := files.ReadLimited(filepath.Join(c.ws.GitDir, name), 4<<20)
	return string(data)
}

// around returns the commits that lines most often come from when nothing says
// so, as after a checkout of a path, git apply, or a pick with the hooks off.
func (c *clone) around(ctx context.Context, commit *objects.Commit) []string {
	const hookTips, ancestors = 8, 4
	ids := c.tips(ctx, commit)
	if c.inHook {
		ids = ids[:min(len(ids), hookTips)]
	}
	parents := commit.Parents
	for n := 0; n <= ancestors && len(parents) > 0; n++ {
		ids = append(ids, parents[0])
		parents = c.parentsOf(ctx, parents[0])
	}
	return ids
}

// tips returns the latest branches that are not newer than a commit.
func (c *clone) tips(ctx context.Context, commit *objects.Commit) []string {
	if c.branches == nil {
		out, _ := c.repo.runGit(ctx, "for-each-ref", "--sort=-committerdate", "--count=32", "--format=%(objectname)", "refs/heads", "refs/remotes")
		c.branches = append([]string{}, strings.Fields(out)...)
	}
	return slices.DeleteFunc(slices.Clone(c.branches), func(id string) bool {
		tip, err := c.repo.store.Commit(ctx, id)
		return err != nil || tip.Committer.Time > commit.Committer.Time || c.waits(id)
	})
}
