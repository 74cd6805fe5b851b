package controlplane

import (
	"os"

	"github.com/trace/trace/tracecore/workspace"
)

// Cancel takes a session out of the queue, if it is there.
func Cancel(ws workspace.Workspace, session string) error {
	return os.RemoveAll(queuePath(ws, session))
}
