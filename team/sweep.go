package team

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

// Sweep removes from the journal the text of forgotten sessions. It leaves the
// copies of files that wait to be committed, whose owners depend on them, and lists those files.
func Sweep(ctx context.Context, w workspace.Workspace, now time.Time) (waiting []string, err error) {
	if _, err := os.Stat(w.Journal().Dir); err != nil || !w.HasForgotten() {
		return nil, nil
	}
	// This records the commits that the hooks missed, while the journal can still tell.
	if _, err := attribution.Prune(ctx, w, now); err != nil {
		return nil, err
	}
	trees := map[string]uncommitted{}
	forgotten := map[string]bool{}
	var treeErr error
	err = w.Journal().Forget(func(fact journal.Fact) bool {
		if _, asked := forgotten[fact.Session]; !asked {
			forgotten[fact.Session] = w.Withheld(fact.Session) == workspace.Forgotten
		}
		if !forgotten[fact.Session] {
			return false
		}
		tree, read := trees[fact.Root]
		if !read && w.InGit() {
			var err error
			tree, err = readUncommitted(ctx, w, fact.Root)
			trees[fact.Root] = tree
			treeErr = errors.Join(treeErr, err)
		}
		before := len(waiting)
		for _, change := range fact.Changes {
			if tree.paths[change.Path] || fact.Time.Unix() <= tree.stashed[change.Path] {
				waiting = append(waiting, change.Path)
			}
		}
		return len(waiting) == before && treeErr == nil
	})
	slices.Sort(waiting)
	return slices.Compact(waiting), errors.Join(err, treeErr)
}

// uncommitted is the changed files of a working tree, and the time of the last stash that holds each file.
type uncommitted struct {
	paths   map[string]bool
	stashed map[string]int64
}

func readUncommitted(ctx context.Context, w workspace.Workspace, root string) (uncommitted, error) {
	found := uncommitted{paths: map[string]bool{}, stashed: map[string]int64{}}
	runner := w.Git()
	// A worktree may be gone, and a clone may have been moved.
	if _, err := git.Find(root); err == nil {
		runner.Dir = root
	}
	status, err := runner.Output(ctx, "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	if err != nil {
		return found, err
	}
	for entry := range strings.SplitSeq(string(status), "\x00") {
		found.paths[entry[min(len(entry), len("XY ")):]] = true
	}
	stashes, err := runner.Line(ctx, "stash", "list", "--format=%ct %H")
	for stash := range strings.Lines(stashes) {
		when, id, _ := strings.Cut(strings.TrimSpace(stash), " ")
		seconds, _ := strconv.ParseInt(when, 10, 64)
		tracked, diffErr := runner.Output(ctx, "diff-tree", "-r", "-z", "--name-only", id+"^", id)
		untracked, _ := runner.Output(ctx, "ls-tree", "-r", "-z", "--name-only", id+"^3") // Most stashes have no such parent.
		for path := range strings.SplitSeq(string(tracked)+string(untracked), "\x00") {
			found.stashed[path] = max(found.stashed[path], seconds)
		}
		err = errors.Join(err, diffErr)
	}
	return found, err
}
