package objects

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/git"
)

// RangeError means that revisions select no commits of the repository. It matches fs.ErrNotExist.
type RangeError struct {
	Revs  []string
	Cause string
}

func (e RangeError) Error() string {
	return fmt.Sprintf("%q is not a range of this repository: %s", strings.Join(e.Revs, " "), e.Cause)
}

func (RangeError) Unwrap() error { return fs.ErrNotExist }

// List returns the commits that revisions select, parents first. Without the
// git program it reads REV, ^REV, REV^!, A..B and A...B.
func (s *Store) List(ctx context.Context, revs []string) ([]string, error) {
	if s.git == nil {
		return s.listByWalking(ctx, revs)
	}
	if slices.Equal(revs, s.listed.revs) && s.isFixed(revs) {
		return slices.Clone(s.listed.ids), nil
	}
	ids, err := s.RevList(ctx, slices.Concat([]string{"--end-of-options"}, revs)...)
	if err == nil && s.isFixed(revs) {
		s.listed = listing{slices.Clone(revs), slices.Clone(ids)}
	}
	if failed, ok := errors.AsType[*git.Error](err); ok && failed.Code > 0 && ctx.Err() == nil {
		cause, _, _ := strings.Cut(failed.Error(), "\n")
		return nil, RangeError{revs, cause}
	}
	return ids, err
}

// listing is a range with its commits.
type listing struct{ revs, ids []string }

// isFixed reports whether revisions always select the same commits: they are ids, and no fetch can deepen the clone.
func (s *Store) isFixed(revs []string) bool {
	isName := func(rev string) bool { return !IsID(strings.TrimPrefix(rev, "^")) }
	return len(revs) > 0 && !slices.ContainsFunc(revs, isName) && s.isWholeClone()
}

// isWholeClone reports whether the repository is known not to be shallow.
func (s *Store) isWholeClone() bool {
	if s.git == nil || s.git.loose.CommonDir == "" {
		return false
	}
	_, err := os.Stat(filepath.Join(s.git.loose.CommonDir, "shallow"))
	return errors.Is(err, fs.ErrNotExist)
}

// RevList returns what git rev-list selects, parents first.
func (s *Store) RevList(ctx context.Context, args ...string) ([]string, error) {
	out, err := s.Git(ctx, slices.Concat([]string{"rev-list", "--topo-order", "--reverse"}, args, []string{"--"})...)
	return strings.Fields(out), err
}

// RevListOf is [Store.RevList] for any number of tips, which come before the other arguments.
func (s *Store) RevListOf(ctx context.Context, tips []string, args ...string) ([]string, error) {
	if s.git == nil {
		return nil, ErrNoGit
	}
	var out strings.Builder
	args = slices.Concat([]string{"rev-list", "--topo-order", "--reverse", "--stdin"}, args, []string{"--"})
	err := s.git.runner.With("GIT_FLUSH=0").Run(ctx, strings.NewReader(strings.Join(tips, "\n")+"\n"), &out, args...)
	return strings.Fields(out.String()), err
}

// selection is the commits whose history is wanted, and those whose history is not.
type selection struct{ tips, bases []string }

func (s *Store) listByWalking(ctx context.Context, revs []string) ([]string, error) {
	var selected selection
	for _, rev := range revs {
		err := s.addRevision(ctx, &selected, rev)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, RangeError{revs, fmt.Sprintf("%q names no commit", rev)}
		}
		if err != nil {
			return nil, err
		}
	}
	seen := map[string]bool{}
	s.ancestors(ctx, selected.bases, seen)
	return s.ancestors(ctx, selected.tips, seen), s.Err()
}

func (s *Store) addRevision(ctx context.Context, selected *selection, rev string) error {
	var failure error
	resolve := func(name string) string {
		if name == "" && rev != "" {
			name = "HEAD"
		}
		id, err := s.Resolve(ctx, name)
		failure = errors.Join(failure, err)
		return id
	}
	if left, right, ok := strings.Cut(rev, "..."); ok {
		tips := []string{resolve(left), resolve(right)}
		selected.tips = append(selected.tips, tips...)
		selected.bases = append(selected.bases, s.commonAncestors(ctx, tips[0], tips[1])...)
	} else if base, tip, ok := strings.Cut(rev, ".."); ok {
		selected.tips = append(selected.tips, resolve(tip))
		selected.bases = append(selected.bases, resolve(base))
	} else if base, ok := strings.CutPrefix(rev, "^"); ok {
		selected.bases = append(selected.bases, resolve(base))
	} else if only, ok := strings.CutSuffix(rev, "^!"); ok {
		id := resolve(only)
		selected.tips = append(selected.tips, id)
		selected.bases = append(selected.bases, s.Parents(ctx, id)...)
	} else {
		selected.tips = append(selected.tips, resolve(rev))
	}
	return failure
}

func (s *Store) commonAncestors(ctx context.Context, a, b string) []string {
	ofA := map[string]bool{}
	s.ancestors(ctx, []string{a}, ofA)
	ofB := s.ancestors(ctx, []string{b}, map[string]bool{})
	return slices.DeleteFunc(ofB, func(id string) bool { return !ofA[id] })
}

// Ancestors lists a commit with its history, parents first.
func (s *Store) Ancestors(ctx context.Context, tip string) []string {
	return s.ancestors(ctx, []string{tip}, map[string]bool{})
}

// ancestors lists the tips with their history, parents first, up to the commits
// that are seen already. It adds them to those. A shallow clone's history just ends.
func (s *Store) ancestors(ctx context.Context, tips []string, seen map[string]bool) []string {
	type step struct {
		id          string
		parentsDone bool
	}
	var listed []string
	var stack []step
	push := func(ids []string) {
		for _, id := range slices.Backward(ids) {
			stack = append(stack, step{id: id})
		}
	}
	push(tips)
	for len(stack) > 0 {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if top.parentsDone {
			listed = append(listed, top.id)
			continue
		}
		commit, err := s.Commit(ctx, top.id)
		if seen[top.id] || err != nil {
			continue
		}
		seen[top.id] = true
		stack = append(stack, step{id: top.id, parentsDone: true})
		push(commit.Parents)
	}
	return listed
}
