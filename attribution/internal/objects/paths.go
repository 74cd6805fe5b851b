package objects

import (
	"cmp"
	"context"
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
)

// renameReach is how many commits back a rename is sought.
const renameReach = 512

// paths is what has been learnt of the fate of files. One commit after another is asked about the same ones.
type paths struct {
	// held says of some files whether one tree has them.
	tree string
	held map[string]bool
	// renamings has the latest answer for each path that a commit lacked.
	renamings map[string]renaming
}

// renaming leads from the last commit that has a path to a later one.
type renaming struct {
	end     string
	commits int
	// path is the file's latest name, and lost is set once it has been deleted under that.
	path string
	lost bool
}

// Holds reports whether a commit has a file.
func (s *Store) Holds(ctx context.Context, commit *Commit, path string) bool {
	if s.paths.held == nil || s.paths.tree != commit.Tree {
		s.moveHeldTo(ctx, commit.Tree)
	}
	exists, known := s.paths.held[path]
	if !known {
		blob, _ := s.Blob(ctx, commit.Tree, path) // What is missing is not there.
		exists = blob != ""
		s.paths.held[path] = exists
	}
	return exists
}

// moveHeldTo keeps the answers for another tree, where that is cheaper than to look them up again.
func (s *Store) moveHeldTo(ctx context.Context, tree string) {
	const worthADiff = 16
	p := &s.paths
	last := p.tree
	p.tree = tree
	if _, isKnown := s.diffs[treePair{last, tree}]; isKnown || len(p.held) >= worthADiff {
		changes, err := s.Diff(ctx, last, tree)
		for _, change := range changes {
			p.held[change.Path] = change.New != ""
		}
		if err == nil {
			return
		}
	}
	p.held = map[string]bool{}
}

// RenamedTo follows a path that a commit lacks from the last ancestor that has it. It returns the path itself if it was not renamed.
func (s *Store) RenamedTo(ctx context.Context, tip *Commit, path string) string {
	since, t := s.findRenaming(ctx, tip, path)
	for n := len(since) - 1; n > 0 && !t.lost; n-- {
		if blob, _ := s.Blob(ctx, since[n-1].Tree, t.path); blob != "" {
			continue
		}
		next := s.newName(ctx, since[n].Tree, since[n-1].Tree, t.path)
		t.lost = next == ""
		t.path = cmp.Or(next, t.path)
	}
	t.end = tip.ID
	t.commits += len(since) - 1
	if s.paths.renamings == nil {
		s.paths.renamings = map[string]renaming{}
	}
	// A commit that is yet to be made has no id.
	if IsID(tip.ID) {
		s.paths.renamings[path] = t
	}
	if t.commits > renameReach {
		return path
	}
	return t.path
}

// findRenaming lists a commit and its first parents, down to one that has a path or at which its renaming is known.
func (s *Store) findRenaming(ctx context.Context, tip *Commit, path string) ([]*Commit, renaming) {
	known, isKnown := s.paths.renamings[path]
	since := []*Commit{tip}
	for {
		last := since[len(since)-1]
		if isKnown && last.ID == known.end {
			return since, known
		}
		if len(last.Parents) == 0 || len(since) > renameReach {
			return since, renaming{path: path, lost: true}
		}
		parent, err := s.Commit(ctx, last.Parents[0])
		if err != nil {
			return since, renaming{path: path, lost: true}
		}
		since = append(since, parent)
		if blob, _ := s.Blob(ctx, parent.Tree, path); blob != "" {
			return since, renaming{path: path}
		}
	}
}

// newName returns the file that continues one which a commit deletes, or "".
func (s *Store) newName(ctx context.Context, oldTree, newTree, path string) string {
	changes, _ := s.Diff(ctx, oldTree, newTree) // What is missing explains nothing.
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Old != "" && c.Path != path })
	for n, carried := range lines.Carry(s.Pairs(ctx, changes)) {
		if carried.Base != n {
			return changes[n].Path
		}
	}
	return ""
}
