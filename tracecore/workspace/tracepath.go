package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/files"
)

// useTracePath moves Dir to the configured folder. A committed file may name
// a folder in the working tree; any other place needs the person's own init.
func (w *Workspace) useTracePath(ctx context.Context) error {
	path := w.Config.TracePath
	dir := w.resolveTracePath(path)
	if dir == w.Dir {
		return nil
	}
	clone, err := w.Clone()
	if err != nil {
		return err
	}
	if clone.TracePath != dir {
		if !w.inWorkingTree(dir) {
			return fmt.Errorf("tracePath %q is outside the working tree: to allow it in this clone, run trace init --trace-path with it", path)
		}
		if err := w.AllowTracePath(ctx, path); err != nil {
			return err
		}
	}
	if w.inWorkingTree(dir) {
		if err := ignoreItself(dir); err != nil {
			return err
		}
	}
	w.Dir = dir
	return nil
}

// AllowTracePath lets this clone use a value of tracePath, unless the folder holds files that are not ours to replace.
func (w Workspace) AllowTracePath(ctx context.Context, path string) error {
	dir := w.resolveTracePath(path)
	if w.inWorkingTree(dir) {
		rel, _ := files.Within(w.Primary, dir)
		runner := w.Git()
		runner.Dir = w.Primary
		tracked, err := runner.Output(ctx, "--literal-pathspecs", "ls-files", "-z", "--", rel)
		if err != nil {
			return err
		}
		if len(tracked) > 0 || rel == "." {
			return fmt.Errorf("the trace directory %q holds files of the project: choose a folder of its own", path)
		}
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("the trace directory %q is a file: choose a folder", path)
	}
	clone, err := w.Clone()
	if err != nil || clone.TracePath == dir {
		return err
	}
	if taken := w.occupant(dir); taken != "" {
		return fmt.Errorf("the trace directory %q already holds %s, which Trace would take over: choose a folder of its own", path, taken)
	}
	clone.TracePath = dir
	return w.SaveClone(clone)
}

// occupant names what a person or another clone keeps in dir under a name that we write and later delete.
func (w Workspace) occupant(dir string) string {
	if dir == filepath.Join(w.CommonDir, defaultName) || (w.inWorkingTree(dir) && ignoresItself(dir)) {
		return ""
	}
	if _, err := os.Lstat(filepath.Join(dir, privateName)); err == nil {
		return "a folder named " + privateName
	}
	if _, err := os.Lstat(filepath.Join(dir, ".gitignore")); err == nil && w.inWorkingTree(dir) {
		return "a .gitignore"
	}
	return ""
}

// resolveTracePath starts at the primary checkout, so that linked worktrees share the folder.
func (w Workspace) resolveTracePath(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok && w.Env.Home() != "" {
		path = filepath.Join(w.Env.Home(), rest)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.Primary, path)
	}
	return files.Resolve(filepath.Clean(path))
}

func (w Workspace) inWorkingTree(dir string) bool {
	rel, ok := files.Within(w.Primary, dir)
	first, _, _ := strings.Cut(rel, "/")
	return ok && !strings.EqualFold(first, ".git")
}

const ignoreEverything = "*\n"

func ignoresItself(dir string) bool {
	data, err := files.ReadLimited(filepath.Join(dir, ".gitignore"), 64)
	return err == nil && string(data) == ignoreEverything
}

// ignoreItself runs at every Open, because git clean -x deletes the file too.
func ignoreItself(dir string) error {
	if ignoresItself(dir) {
		return nil
	}
	return files.WriteAtomic(filepath.Join(dir, ".gitignore"), []byte(ignoreEverything), files.PrivateFile)
}
