package publish

import (
	"context"
	"net/url"
	"os"
	"strings"

	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/files"
)

// A push goes on when its evidence cannot be stored, and its commits are not
// pushed again. So each session is marked as due first, with the pushed commit.

func (j *Job) duePath(id string) string {
	return j.Workspace.Private("due", "v1", url.QueryEscape(id))
}

// storePushed stores one session of a push.
func (j *Job) storePushed(ctx context.Context, id, rev string) {
	if commit, err := j.Workspace.Git().Line(ctx, "rev-parse", "--verify", "--end-of-options", rev+"^{commit}"); err == nil {
		_ = files.WriteAtomic(j.duePath(id), []byte(commit), files.PrivateFile) // Storing meets the same fault, and reports it.
	}
	if j.Store(ctx, id, rev, j.Workspace.Config.Storage == config.Local) {
		_ = os.Remove(j.duePath(id))
	}
}

// due lists the sessions that earlier pushes failed to store.
func (j *Job) due() (ids []string) {
	entries, _ := os.ReadDir(j.duePath(""))
	for _, entry := range entries {
		if id, err := url.QueryUnescape(entry.Name()); err == nil && !strings.HasPrefix(id, ".") {
			ids = append(ids, id)
		}
	}
	return ids
}

// storeDue tries those again, unless their commit is gone.
func (j *Job) storeDue(ctx context.Context, ids []string) {
	for _, id := range ids {
		commit, _ := os.ReadFile(j.duePath(id))
		if j.Workspace.Git().Run(ctx, nil, nil, "cat-file", "-e", "--end-of-options", string(commit)) == nil {
			j.storePushed(ctx, id, string(commit))
		} else if ctx.Err() == nil {
			_ = os.Remove(j.duePath(id))
		}
	}
}
