package blame

import (
	"context"
	"strings"

	"github.com/trace/trace/attribution/internal/objects"
)

// shortcut knows the commits that change one path.
type shortcut struct {
	path string
	// start is where the search begins, and latest the last commit up to it that changes the path.
	start, latest string
	// previous maps a commit that changes the path to the one before it that does.
	previous map[string]string
}

// FocusOn prepares for questions about one path from a commit on. Git finds
// the commits that change the path much faster than we can.
func (t *Tracer) FocusOn(ctx context.Context, start, path string) {
	const mostPrefetched = 4096
	out, err := t.Objects.Git(ctx, "--literal-pathspecs", "rev-list", "--parents", start, "--", path)
	if err != nil {
		return // The long way gives the same answer.
	}
	t.shortcut = shortcut{path: path, start: start, latest: start, previous: map[string]string{}}
	var commits []string
	for line := range strings.Lines(out) {
		ids := strings.Fields(line)
		commits = append(commits, ids[0])
		if len(ids) == 2 {
			t.shortcut.previous[ids[0]] = ids[1]
		}
	}
	if len(commits) > 0 {
		t.shortcut.latest = commits[0]
	}
	commits = commits[:min(len(commits), mostPrefetched)]
	t.Objects.Prefetch(ctx, commits)
	t.Notes.Prefetch(ctx, commits)
}

// skip goes from the start to the commit that made its version of the path.
func (s shortcut) skip(commit, path string) string {
	if commit == s.start && path == s.path {
		return s.latest
	}
	return commit
}

// firstParent skips ahead to the commit that made the parent's version of a path, where that is known.
func (s shortcut) firstParent(commit *objects.Commit, path string) string {
	if previous, ok := s.previous[commit.ID]; ok && path == s.path && len(commit.Parents) == 1 {
		return previous
	}
	return commit.Parents[0]
}
