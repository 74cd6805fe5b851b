package share

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

// purge deletes the git objects of every evidence set that no ref names, earlier versions included.
// Unlike git gc --prune=now, it leaves the user's own unreachable objects, such as dropped stashes.
func purge(ctx context.Context, w workspace.Workspace) error {
	unlock, err := lockObjects(ctx, w)
	if err != nil {
		return err
	}
	defer unlock()
	runner := w.Git().With("GIT_NO_REPLACE_OBJECTS=1", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	doomed, err := droppedObjects(ctx, runner)
	if err != nil || len(doomed) == 0 {
		return err
	}
	dir := filepath.Join(w.CommonDir, "objects")
	for id := range doomed {
		_ = os.Remove(filepath.Join(dir, fannedOut(id))) // It may be packed. What stays is found below.
	}
	indexes, _ := os.ReadDir(filepath.Join(dir, "pack"))
	for _, index := range indexes {
		if name, ok := strings.CutSuffix(index.Name(), ".idx"); ok {
			err = errors.Join(err, repackWithout(ctx, runner, filepath.Join(dir, "pack", name), doomed))
		}
	}
	// Git writes this cache again. With a commit that is gone, git fsck would complain of it.
	err = errors.Join(err, os.RemoveAll(filepath.Join(dir, "info", "commit-graph")), os.RemoveAll(filepath.Join(dir, "info", "commit-graphs")))
	found, checkErr := withInput(ctx, runner, slices.Collect(maps.Keys(doomed)), "cat-file", "--batch-check=%(objecttype)")
	if left := strings.Count(found, "blob\n"); left > 0 {
		err = errors.Join(err, fmt.Errorf("%d of its git objects stay in this clone, in a pack with a .keep file or in an alternate object store", left))
	}
	return errors.Join(err, checkErr)
}

// lockObjects keeps a purge away from a set that is being sent, which no ref names yet.
func lockObjects(ctx context.Context, w workspace.Workspace) (unlock func(), err error) {
	return files.Lock(ctx, w.Private("sets.lock"))
}

func withInput(ctx context.Context, runner git.Runner, lines []string, args ...string) (string, error) {
	var out strings.Builder
	err := runner.Run(ctx, strings.NewReader(strings.Join(lines, "\n")+"\n"), &out, args...)
	return out.String(), err
}

// eachLine visits git's output as it comes, since a list of all objects can be very long.
func eachLine(ctx context.Context, runner git.Runner, visit func(line string), args ...string) error {
	in, out := io.Pipe()
	defer in.Close()
	go func() { _ = out.CloseWithError(runner.Run(ctx, nil, out, args...)) }()
	for lines := files.NewLines(in); ; {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		visit(strings.TrimSpace(string(line)))
	}
}

// droppedObjects lists the objects that belong to dropped sets and to nothing that git can reach.
func droppedObjects(ctx context.Context, runner git.Runner) (map[string]bool, error) {
	commits, err := droppedSets(ctx, runner)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	listed, err := withInput(ctx, runner, commits, "rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin")
	if err != nil {
		return nil, err
	}
	doomed := map[string]bool{}
	for id := range strings.FieldsSeq(listed) {
		doomed[id] = true
	}
	// A skill or a spec in a set may be equal to a file of the project.
	spare := func(id string) { delete(doomed, id) }
	err = eachLine(ctx, runner, spare, "rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--all", "--reflog", "--indexed-objects")
	return doomed, err
}

// droppedSets lists the commits that hold an evidence set and that no ref names.
func droppedSets(ctx context.Context, runner git.Runner) ([]string, error) {
	var all []string
	err := eachLine(ctx, runner, func(line string) {
		if id, ok := strings.CutPrefix(line, "commit "); ok {
			all = append(all, id)
		}
	}, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objecttype) %(objectname)")
	if err != nil || len(all) == 0 {
		return nil, err
	}
	listed, err := withInput(ctx, runner, all, "rev-list", "--no-walk", "--stdin", "--format=%H [%P] %s")
	if err != nil {
		return nil, err
	}
	refs, err := listRefs(ctx, runner)
	if err != nil {
		return nil, err
	}
	named := slices.Collect(maps.Values(refs))
	var statements []string
	for line := range strings.Lines(listed) {
		id, subject, isRoot := strings.Cut(strings.TrimSpace(line), " [] ")
		ours := subject == evidenceMessage || subject == localMessage
		if isRoot && ours && !slices.Contains(named, id) {
			statements = append(statements, id+":"+evidence.StatementFile+" "+id)
		}
	}
	found, err := withInput(ctx, runner, statements, "cat-file", "--batch-check=%(objecttype) %(rest)")
	var commits []string
	for line := range strings.Lines(found) {
		if id, ok := strings.CutPrefix(strings.TrimSpace(line), "blob "); ok {
			commits = append(commits, id)
		}
	}
	return commits, err
}

// repackWithout replaces a pack that has doomed objects with one of its other objects. Pack is its path without the ending.
func repackWithout(ctx context.Context, runner git.Runner, pack string, doomed map[string]bool) error {
	if _, err := os.Stat(pack + ".keep"); err == nil {
		return nil
	}
	index, err := os.Open(pack + ".idx")
	if err != nil {
		return err
	}
	var listed strings.Builder
	err = errors.Join(runner.Run(ctx, index, &listed, "show-index"), index.Close())
	var kept []string
	for line := range strings.Lines(listed.String()) {
		if id := strings.Fields(line)[1]; !doomed[id] {
			kept = append(kept, id)
		}
	}
	if err != nil || len(kept) == strings.Count(listed.String(), "\n") {
		return err
	}
	dir := filepath.Dir(pack)
	if len(kept) > 0 {
		sum, err := withInput(ctx, runner, kept, "pack-objects", "--quiet", "--delta-base-offset", filepath.Join(dir, "pack"))
		if err != nil {
			return err
		}
		// A partial clone may ask its remote only for what such a pack refers to.
		for name := range strings.FieldsSeq(sum) {
			if _, partial := os.Stat(pack + ".promisor"); partial == nil {
				err = errors.Join(err, files.WriteAtomic(filepath.Join(dir, "pack-"+name+".promisor"), nil, files.PrivateFile))
			}
		}
		if err != nil {
			return err
		}
	}
	// The index of all packs goes first, as it names this one.
	siblings, err := os.ReadDir(dir)
	for _, sibling := range siblings {
		if name := sibling.Name(); strings.HasPrefix(name, "multi-pack-index") || strings.HasPrefix(name, filepath.Base(pack)+".") {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	return err
}
