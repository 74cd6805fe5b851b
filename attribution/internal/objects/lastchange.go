package objects

import (
	"context"
	"encoding/hex"
	"strings"
)

// mostSteps is how many commits are passed before git takes over. In a long history its commit-graph pays for the process.
const mostSteps = 8192

// Shortcuts skips the commits that leave a file alone. At a merge it takes the first parent that has the same file, as git log does.
type Shortcuts struct {
	store *Store
	skip  Skip
	known map[fileAt]string
	// listed holds the paths whose changes git has been asked for.
	listed map[string]bool
	steps  int
}

type fileAt struct{ commit, path string }

// Skip goes towards the commit that made another's version of a file, as far as it knows the way without reading objects.
type Skip func(commit, path string) (reached string, arrived bool)

// NewShortcuts returns shortcuts through the commits of a store.
func NewShortcuts(store *Store, skip Skip) *Shortcuts {
	// The way may have been learnt before the clone became shallow.
	if !store.isWholeClone() {
		skip = func(commit, _ string) (string, bool) { return commit, false }
	}
	return &Shortcuts{store: store, skip: skip, known: map[fileAt]string{}, listed: map[string]bool{}}
}

// LastChange returns the commit that made another's version of a file. It stops short of anything that is missing.
func (s *Shortcuts) LastChange(ctx context.Context, id, path string) string {
	start := fileAt{id, path}
	if s.known[start] == "" {
		s.known[start] = s.walk(ctx, id, path)
	}
	return s.known[start]
}

func (s *Shortcuts) walk(ctx context.Context, id, path string) string {
	reached, arrived := s.skip(id, path)
	commit, err := s.store.Commit(ctx, reached)
	if err == nil && arrived {
		return reached
	}
	if err != nil {
		commit, err = s.store.Commit(ctx, id) // It has been lost since.
	}
	if err != nil {
		return id
	}
	names := strings.Split(path, "/")
	here := make(trail, len(names)+1)
	next := make(trail, len(names)+1)
	if _, err := here.follow(ctx, s.store, commit.Tree, names, next); err != nil {
		return id
	}
	for ; ; s.steps++ {
		if s.gitIsQuicker() && !s.listed[path] {
			s.askGit(ctx, commit.ID, path)
			if last := s.known[fileAt{commit.ID, path}]; last != "" {
				return last
			}
		}
		parent := s.parentWithSame(ctx, commit, names, here, next)
		if parent == nil {
			return commit.ID
		}
		commit = parent
		here, next = next, here
	}
}

// parentWithSame returns the first parent in which a trail ends the same, and leaves its trail in next. It gives nil if there is none.
func (s *Shortcuts) parentWithSame(ctx context.Context, commit *Commit, names []string, here, next trail) *Commit {
	for _, id := range commit.Parents {
		parent, err := s.store.Commit(ctx, id)
		if err != nil {
			return nil
		}
		same, err := next.follow(ctx, s.store, parent.Tree, names, here)
		if err != nil {
			return nil
		}
		if same {
			return parent
		}
	}
	return nil
}

// trail has the id of each tree on the way to a file, and then the file's mode and id.
type trail []string

// follow fills in a trail, and reports whether it has the file of another. It reads no tree that both share.
func (t trail) follow(ctx context.Context, store *Store, tree string, names []string, other trail) (same bool, err error) {
	t[0] = tree
	for n, name := range names {
		if t[n] == other[n] {
			copy(t[n:], other[n:])
			break
		}
		list, err := store.entries(ctx, t[n])
		if err != nil {
			return false, err
		}
		isFolder := n < len(names)-1
		found := list.find(name, isFolder)
		t[n+1] = hex.EncodeToString(found.id)
		if !isFolder {
			t[n+1] = string(found.mode) + t[n+1]
		}
	}
	file := t[len(names)]
	return file != "" && file == other[len(names)], nil
}

func (s *Shortcuts) gitIsQuicker() bool {
	git := s.store.git
	return git != nil && (s.steps > mostSteps || !git.readsFiles())
}

// askGit learns all changes of a path up to a commit.
func (s *Shortcuts) askGit(ctx context.Context, start, path string) {
	s.listed[path] = true
	out, err := s.store.Git(ctx, "--literal-pathspecs", "rev-list", "--parents", start, "--", path)
	if err != nil {
		return // Our own walk finds what is missing.
	}
	s.known[fileAt{start, path}], _, _ = strings.Cut(strings.ReplaceAll(out, "\n", " "), " ")
	s.store.PrefetchCommits(ctx, strings.Fields(out))
	for line := range strings.Lines(out) {
		// Git gives each change with the changes before it, in place of its parents.
		ids := strings.Fields(line)
		if parents := s.store.Parents(ctx, ids[0]); len(ids) == 2 && len(parents) == 1 {
			s.known[fileAt{parents[0], path}] = ids[1]
		}
	}
}
