package objects

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
)

// treePair is an old tree and a new one.
type treePair [2]string

// Expect says which commits will be read next, parents first.
func (s *Store) Expect(commits []*Commit) {
	s.expected = commits
	s.compared = false
}

// expectedDiff returns the changes of an expected commit, if git has them ready.
func (s *Store) expectedDiff(ctx context.Context, trees treePair) ([]Change, bool) {
	if _, known := s.diffs[trees]; !known && !s.compared && s.git != nil && !s.git.readsFiles() {
		if at := slices.IndexFunc(s.expected, func(c *Commit) bool { return c.Tree == trees[1] }); at >= 0 {
			s.compared = true
			s.compare(ctx, s.expected[at:])
		}
	}
	changes, known := s.diffs[trees]
	return slices.Clone(changes), known
}

// compare has git compare many commits with their first parents, which costs far less than reading their trees.
func (s *Store) compare(ctx context.Context, commits []*Commit) {
	const worthAProcess = 16
	if len(commits) < worthAProcess {
		return
	}
	var in, out strings.Builder
	for _, commit := range commits {
		if len(commit.Parents) == 0 {
			continue
		}
		if parent, err := s.Commit(ctx, commit.Parents[0]); err == nil {
			in.WriteString(parent.Tree + " " + commit.Tree + "\n")
		}
	}
	runner := s.git.runner.With("GIT_FLUSH=0")
	err := runner.Run(ctx, strings.NewReader(in.String()), &out, "diff-tree", "--stdin", "-r", "-z", "--raw", "--no-renames", "--no-abbrev")
	if err != nil {
		return // Reading the trees says what is missing.
	}
	for rest := out.String(); rest != ""; {
		var trees treePair
		var changes []Change
		trees, changes, rest = parseDiff(rest)
		s.keepDiff(trees, changes)
	}
}

func (s *Store) keepDiff(trees treePair, changes []Change) {
	const mostChanges = 1 << 17
	s.keptChanges += 1 + len(changes)
	if s.keptChanges > mostChanges {
		clear(s.diffs)
		s.keptChanges = 0
	}
	s.diffs[trees] = changes
	if !slices.ContainsFunc(changes, func(c Change) bool { return path.Base(c.Path) == ".gitattributes" }) {
		s.sameAttributes[trees[1]] = cmp.Or(s.sameAttributes[trees[0]], trees[0])
	}
}

// PrefetchCommits is [Store.Prefetch] for the commits that have not been read yet.
func (s *Store) PrefetchCommits(ctx context.Context, ids []string) {
	s.Prefetch(ctx, slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return s.commits[id] != nil }))
}

// parseDiff reads a line with two trees, and the ":MODE MODE ID ID STATUS" and path of each change after it.
func parseDiff(text string) (trees treePair, changes []Change, rest string) {
	header, rest, _ := strings.Cut(text, "\n")
	trees[0], trees[1], _ = strings.Cut(header, " ")
	for strings.HasPrefix(rest, ":") {
		var about string
		var change Change
		about, rest, _ = strings.Cut(rest[1:], "\x00")
		change.Path, rest, _ = strings.Cut(rest, "\x00")
		fields := strings.Fields(about)
		if (entry{mode: []byte(fields[0])}).isFile() {
			change.Old = fields[2]
		}
		if (entry{mode: []byte(fields[1])}).isFile() {
			change.New = fields[3]
		}
		if change.Old != change.New {
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, byPath)
	return trees, changes, rest
}

func byPath(a, b Change) int { return strings.Compare(a.Path, b.Path) }

// Changes lists the files in which a commit differs from its first parent.
func (s *Store) Changes(ctx context.Context, commit *Commit) ([]Change, error) {
	if len(commit.Parents) == 0 {
		return s.Diff(ctx, "", commit.Tree)
	}
	parent, err := s.Commit(ctx, commit.Parents[0])
	if err != nil {
		return nil, err
	}
	return s.Diff(ctx, parent.Tree, commit.Tree)
}

// StoredChanges is [Store.Changes] for a commit that has a parent, if both are in git's files. It does not ask git for what the clone may well lack.
func (s *Store) StoredChanges(ctx context.Context, id string) (*Commit, []Change, bool) {
	commit := s.storedCommit(ctx, id)
	if commit == nil || len(commit.Parents) == 0 || s.storedCommit(ctx, commit.Parents[0]) == nil {
		return nil, nil, false
	}
	changes, err := s.Changes(ctx, commit)
	return commit, changes, err == nil
}

// storedCommit returns a commit that is in git's files with its tree, or nil.
func (s *Store) storedCommit(ctx context.Context, id string) *Commit {
	if s.git == nil || !s.git.inFiles(id) {
		return nil
	}
	commit, err := s.Commit(ctx, id)
	if err != nil || !s.git.inFiles(commit.Tree) {
		return nil
	}
	return commit
}
