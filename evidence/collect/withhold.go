package collect

import (
	"context"
	"errors"
	"os"

	"github.com/trace/trace/tracecore/workspace"
)

// withheld reports whether the agent's own files hold text that we may not copy.
func (s Session) withheld() bool { return s.Workspace.Withheld(s.State.ID) != "" }

// Remove deletes all that was collected of a session, with its spec folder.
// Withhold the session first, or its next hook collects it again.
func Remove(ctx context.Context, w workspace.Workspace, id string) error {
	dir := w.SessionPath(id)
	session := Session{Workspace: w, State: sessionIn(w, dir)}
	session.State.ID = id
	// A hook that is copying now finishes first. Windows cannot remove the lock while it is held.
	err := session.locked(ctx, session.specFolder().remove)
	return errors.Join(err, os.RemoveAll(dir))
}
