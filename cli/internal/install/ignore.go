package install

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/files"
)

// A hooks folder that the working tree lacks is one that a manager generates,
// such as .husky/_ in a new worktree. Shims that were committed there would
// replace the manager's files at the next merge, so the folder ignores them.

func ignoreList() string {
	return "# trace: these hooks are not for committing\n/.gitignore\n/" + strings.Join(gitHookNames(), "\n/") + "\n"
}

func (g GitHooks) ignoreFile() string { return filepath.Join(g.Dir, ".gitignore") }

func (g GitHooks) inWorkingTree() bool {
	_, inside := files.Within(g.workspace.Root, g.Dir)
	return inside && !inGitDir(g.workspace, g.Dir)
}

func (g GitHooks) absent() bool {
	_, err := os.Lstat(g.Dir)
	return errors.Is(err, fs.ErrNotExist)
}

// madeByUs reports whether the folder exists only for our shims.
func (g GitHooks) madeByUs() bool {
	content, _ := files.ReadLimited(g.ignoreFile(), maxHookSize)
	return string(content) == ignoreList()
}

// generated is false for a missing folder that init may make, for the team to commit.
func (g GitHooks) generated() bool {
	linked := g.workspace.Root != g.workspace.Primary
	huskys := filepath.Base(g.Dir) == "_"
	return g.madeByUs() || (g.absent() && (linked || huskys))
}

func (g GitHooks) makeIgnoredFolder() error {
	if !g.inWorkingTree() || !g.absent() {
		return nil
	}
	return writeKeepingMode(g.ignoreFile(), []byte(ignoreList()), 0o644)
}

func (g GitHooks) removeIgnoredFolder() {
	if g.madeByUs() {
		_ = edit{path: g.ignoreFile(), keep: g.workspace.Root}.apply()
	}
}

// committable reports whether git add would pick up a shim.
func (g GitHooks) committable(ctx context.Context) bool {
	if !g.inWorkingTree() || g.absent() {
		return false
	}
	args := []string{"check-ignore", "--"}
	for _, name := range gitHookNames() {
		args = append(args, filepath.Join(g.Dir, name))
	}
	ignored, _ := g.workspace.Git().Output(ctx, args...)
	return strings.Count(string(ignored), "\n") < len(gitHookNames())
}
