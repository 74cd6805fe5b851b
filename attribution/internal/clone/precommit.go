package clone

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/tracecore/git"
)

// No hook of ours runs before a pre-commit hook. But git writes the staged tree just before
// it starts that hook, and the tree stays among its loose objects, also if the hook fails.

const (
	// tick is how finely the start of a process is kept.
	tick = 10 * time.Millisecond
	// longestHook bounds a pre-commit hook's run.
	longestHook = 10 * time.Minute
	// usualHook is how soon after a commit that failed a save may still be its hook's.
	usualHook = 20 * time.Second
	// mostRead is how many loose objects are read for one file, and largestTree bounds each.
	mostRead    = 256
	largestTree = 1 << 20
)

// looseObject is one that git has written lately. Its tree is what a commit holds, or else its own id if it is like the root tree.
type looseObject struct {
	id       string
	written  time.Time
	isRead   bool
	isCommit bool
	tree     string
}

// began returns the earliest time at which git may have begun the commit. The commit itself tells only the second.
func (r *rewriters) began(ctx context.Context) time.Time {
	if !r.start.IsZero() {
		return r.start
	}
	r.start = time.Unix(r.commit.Committer.Time, 0).Add(-tick)
	head, err := r.clone.objects.Head(ctx)
	if err != nil || head.ID != r.commit.ID || r.clone.mode != AfterCommit {
		return r.start
	}
	if started, ok := git.CommitStarted(ctx); ok {
		r.start = started.Add(-tick)
	}
	return r.start
}

func (r *rewriters) BeforeHook(ctx context.Context, change objects.Change) (lines.Text, bool) {
	written := r.clone.written(change.Path)
	began := r.began(ctx)
	if written.Before(began) || written.Sub(began) > longestHook {
		return nil, false
	}
	blob, changed := r.stagedBetween(ctx, change, began, written)
	text, _ := r.clone.objects.Lines(ctx, blob)
	return text, changed
}

func (r *rewriters) ChangedByHook(ctx context.Context, change objects.Change) bool {
	written := r.clone.written(change.Path)
	_, changed := r.stagedBetween(ctx, change, written.Add(-usualHook), written)
	return changed
}

func (r *rewriters) LeftByHook(ctx context.Context, path string) bool {
	parent, err := r.clone.objects.Commit(ctx, r.commit.Parents[0])
	if err != nil {
		return false
	}
	// Git writes a commit's tree before the hook, and the commit after it.
	began := r.looseTime(parent.Tree)
	ended := r.looseTime(parent.ID)
	written := r.clone.written(path)
	isBetween := written.After(began) && !written.After(ended) && ended.Sub(began) < longestHook
	return isBetween && exists(r.hookPath(ctx))
}

func (r *rewriters) looseTime(id string) time.Time {
	return modTime(filepath.Join(r.clone.ws.CommonDir, "objects", id[:2], id[2:]))
}

// stagedBetween returns a file as a pre-commit hook was last given it in some time, if that is not how it was committed.
func (r *rewriters) stagedBetween(ctx context.Context, change objects.Change, from, to time.Time) (blob string, changed bool) {
	if !exists(r.hookPath(ctx)) {
		return "", false
	}
	tree := r.treeBetween(ctx, from, to)
	if tree == "" {
		return "", false
	}
	blob, _ = r.clone.objects.Blob(ctx, tree, change.Path) // What is missing was not staged.
	return blob, blob != change.New
}

// treeBetween returns the last root tree of some time that has become no other commit, or "".
func (r *rewriters) treeBetween(ctx context.Context, from, to time.Time) string {
	var trees []string
	committed := map[string]bool{}
	loose := r.looseObjects(from)
	loose = loose[sort.Search(len(loose), func(n int) bool { return !loose[n].written.After(to) }):]
	for _, object := range loose[:min(len(loose), mostRead)] {
		if object.written.Before(from) {
			break
		}
		r.identify(ctx, object)
		if object.isCommit {
			committed[object.tree] = true
		} else if object.tree != "" {
			trees = append(trees, object.tree)
		}
	}
	if len(trees) == 0 || (committed[trees[0]] && trees[0] != r.commit.Tree) {
		return ""
	}
	return trees[0]
}

func (r *rewriters) identify(ctx context.Context, object *looseObject) {
	if object.isRead {
		return
	}
	object.isRead = true
	store := r.clone.objects
	if _, err := store.Object(ctx, object.id, largestTree); err != nil {
		return
	}
	if store.AreAlike(ctx, object.id, r.commit.Tree) {
		object.tree = object.id
	} else if commit, err := store.Commit(ctx, object.id); err == nil && !isStashPart(commit) {
		object.isCommit = true
		object.tree = commit.Tree
	}
}

// isStashPart knows the commits of a stash, which hooks such as lint-staged make of the staged tree.
func isStashPart(commit *objects.Commit) bool {
	return commit.IsStash() || strings.HasPrefix(commit.Message, "index on ")
}

// looseObjects returns at least those that git has written from a time on, the latest first.
func (r *rewriters) looseObjects(since time.Time) []*looseObject {
	if !r.listedSince.IsZero() && !since.Before(r.listedSince) {
		return r.loose
	}
	r.listedSince = since.Add(-longestHook)
	r.loose = nil
	root := filepath.Join(r.clone.ws.CommonDir, "objects")
	folders, _ := os.ReadDir(root)
	for _, folder := range folders {
		dir := filepath.Join(root, folder.Name())
		if len(folder.Name()) != 2 || modTime(dir).Before(r.listedSince) {
			continue
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			object := &looseObject{id: folder.Name() + entry.Name(), written: modTime(filepath.Join(dir, entry.Name()))}
			if objects.IsID(object.id) && !object.written.Before(r.listedSince) {
				r.loose = append(r.loose, object)
			}
		}
	}
	slices.SortFunc(r.loose, func(a, b *looseObject) int { return b.written.Compare(a.written) })
	return r.loose
}
