package install

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// Checkouts returns w, then the clone's other worktrees that are on disk.
func Checkouts(ctx context.Context, w workspace.Workspace) ([]workspace.Workspace, error) {
	list, err := w.Git().Line(ctx, "worktree", "list", "--porcelain")
	all := []workspace.Workspace{w}
	for line := range strings.SplitSeq(list, "\n") {
		path, ok := strings.CutPrefix(line, "worktree ")
		if root := files.Resolve(filepath.FromSlash(path)); ok && root != w.Root {
			if other, openErr := workspace.Open(ctx, root, w.Env); other.Root == root && other.CommonDir == w.CommonDir {
				all = append(all, other)
				err = errors.Join(err, openErr)
			}
		}
	}
	return all, err
}

// PlanRemoval plans to take our settings out of the checkouts of one clone.
// One that kept them would put the git hooks back at its next session.
func PlanRemoval(ctx context.Context, checkouts []workspace.Workspace, settings []agent.SettingsFile) (*Plan, error) {
	plan := NewPlan(checkouts[0])
	var err error
	for _, plan.workspace = range checkouts {
		if plan.workspace.SetUp.Personal() {
			continue // The config in force is not this checkout's.
		}
		err = errors.Join(err, plan.RemoveSettings(settings), plan.RemoveConfig())
		if hooks, findErr := FindGitHooks(ctx, plan.workspace); findErr == nil {
			err = errors.Join(err, plan.removeLineEnds(hooks))
		}
	}
	return plan, err
}
