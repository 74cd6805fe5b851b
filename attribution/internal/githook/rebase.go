package githook

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/githook/reflog"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
)

// IsRebasing reports whether a rebase is under way in a working tree.
func IsRebasing(gitDir string) bool {
	_, err := os.Stat(filepath.Join(gitDir, "rebase-merge"))
	return err == nil
}

// RebaseGoesOn reports whether a rebase has just made a commit by itself, and is about to make another.
func RebaseGoesOn(ctx context.Context, runner git.Runner, gitDir string) bool {
	const lastEntries = 4 << 10
	todo := strings.TrimSpace(gitFile(gitDir, "rebase-merge/git-rebase-todo"))
	next, _, _ := strings.Cut(todo, " ")
	if !slices.Contains([]string{"pick", "p", "fixup", "f", "squash", "s"}, next) {
		return false
	}
	log := reflog.Read(ctx, runner, gitDir, lastEntries)
	return len(log) > 0 && log[len(log)-1].WasUnattended()
}

//go:embed pick.sh
var pickScript string

// LeavePicksToShim spares the further picks of a rebase a start of our program: the
// shim itself appends to the file of originals. Git deletes the script when the rebase ends.
func LeavePicksToShim(gitDir, originals string) error {
	if !objects.IsID(strings.TrimSpace(gitFile(gitDir, "HEAD"))) {
		return nil // Only git can read a reftable.
	}
	quote := func(path string) string {
		return "'" + strings.ReplaceAll(filepath.ToSlash(path), "'", `'\''`) + "'"
	}
	script := fmt.Appendf(nil, "trace_git=%s\ntrace_originals=%s\n%s", quote(gitDir), quote(originals), pickScript)
	return files.WriteAtomic(filepath.Join(gitDir, "rebase-merge", "trace-pick.sh"), script, files.PrivateFile)
}

// FixupSource returns the commit that a rebase is folding into the one before it, if it is.
func FixupSource(gitDir string) []string {
	done := strings.TrimSpace(gitFile(gitDir, "rebase-merge/done"))
	words := strings.Fields(done[strings.LastIndexByte(done, '\n')+1:])
	if len(words) < 2 || !slices.Contains([]string{"fixup", "f", "squash", "s"}, words[0]) || !objects.IsID(words[1]) {
		return nil
	}
	return words[1:2]
}
