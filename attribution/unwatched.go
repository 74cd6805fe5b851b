package attribution

import (
	"time"

	"github.com/trace/trace/attribution/internal/clone"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/workspace"
)

// NoteUnrecorded says that a checkout may be changing while nothing records it. Its uncommitted
// lines that no call claims are then unknown, up to the next commit or [RecordMissed]. It starts no process.
func NoteUnrecorded(ws workspace.Workspace, reason record.Reason, at time.Time) error {
	if !ws.InGit() {
		return nil
	}
	return clone.MarkUnwatched(ws, reason, at)
}
