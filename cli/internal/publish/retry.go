package publish

import (
	"context"
	"os"

	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/files"
)

// A push goes on when its evidence cannot be stored, and its commits are not
// pushed again. So each session is marked as due first, with the pushed commit.

// storePushed stores one session of a push.
func (j *Job) storePushed(ctx context.Context, id, rev string) {
	if commit, err := j.Workspace.Git().Line(ctx, "rev-parse", "--verify", "--end-of-options", rev+"^{commit}"); err == nil {
		_ = files.WriteAtomic(recording.DuePath(j.Workspace, id), []byte(commit), files.PrivateFile) // Storing meets the same fault, and reports it.
	}
	if j.Store(ctx, id, rev, j.Workspace.Config.Storage == config.Local) {
		_ = os.Remove(recording.DuePath(j.Workspace, id))
	}
}

// storeDue tries those again, unless their commit is gone.
func (j *Job) storeDue(ctx context.Context, ids []string) {
	for _, id := range ids {
		commit, _ := os.ReadFile(recording.DuePath(j.Workspace, id))
		if j.Workspace.Git().Run(ctx, nil, nil, "cat-file", "-e", "--end-of-options", string(commit)) == nil {
			j.storePushed(ctx, id, string(commit))
		} else if ctx.Err() == nil {
			_ = os.Remove(recording.DuePath(j.Workspace, id))
		}
	}
}
