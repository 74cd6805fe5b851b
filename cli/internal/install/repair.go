package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// Hook managers write their files again at each npm install, over our shims.
// A stamp of the hook files lets every shell call notice that without a process.

func stampFile(w workspace.Workspace) string {
	return w.ClonePath(filepath.Join("hook-stamps", digest([]byte(w.GitDir))[:16]))
}

// stamp describes the hooks in dir, and the config that may name another folder. Its first line is dir.
func stamp(w workspace.Workspace, dir string) string {
	paths := []string{filepath.Join(w.CommonDir, "config")}
	for _, name := range gitHookNames() {
		paths = append(paths, filepath.Join(dir, name))
	}
	lines := []string{dir}
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil {
			lines = append(lines, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		}
	}
	return strings.Join(lines, "\n")
}

func saveStamp(w workspace.Workspace, dir string) error {
	current := stamp(w, dir)
	if saved, _ := os.ReadFile(stampFile(w)); string(saved) == current {
		return nil
	}
	return files.WriteAtomic(stampFile(w), []byte(current), files.PrivateFile)
}

// Repair puts back the shims that were overwritten during a session. It
// leaves a folder of committed hooks alone, which changes with the branch.
func Repair(ctx context.Context, w workspace.Workspace, tool func() string) error {
	saved, err := os.ReadFile(stampFile(w))
	dir, _, _ := strings.Cut(string(saved), "\n")
	if err != nil || string(saved) == stamp(w, dir) {
		return nil
	}
	hooks, err := FindGitHooks(ctx, w)
	if err != nil {
		return saveStamp(w, dir) // The next session's start says why.
	}
	if len(hooks.Missing()) > 0 && !hooks.committable(ctx) {
		_, err = hooks.Install(ctx, tool())
	}
	return errors.Join(err, saveStamp(w, hooks.Dir))
}
