package attribution

import (
	"context"

	"github.com/trace/trace/attribution/internal/clone"
	"github.com/trace/trace/attribution/internal/githook"
	"github.com/trace/trace/tracecore/workspace"
)

// ErrBusy means that another process is recording commits. [RecordMissed] does the work later.
var ErrBusy = clone.ErrBusy

// NoteCommit is a quick first step of the post-commit hook, after which [RecordMissed] can
// stand in for [PostCommit]. More means that a rebase goes on, whose last commit's hook records them all.
func NoteCommit(ctx context.Context, ws workspace.Workspace) (more bool, err error) {
	err = clone.KeepOriginals(ctx, ws)
	if err != nil || !githook.RebaseGoesOn(ctx, ws.Git(), ws.GitDir) {
		return false, err
	}
	_ = clone.LeavePicksToShim(ws) // It only saves time.
	return true, nil
}
