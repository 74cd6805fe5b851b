package recording

import (
	"net/url"
	"os"
	"strings"

	"github.com/trace/trace/tracecore/workspace"
)

// DuePath is the file that holds a session's pushed commit until its evidence is stored.
func DuePath(w workspace.Workspace, id string) string {
	return w.Private("due", "v1", url.QueryEscape(id))
}

// Due lists the sessions that earlier pushes failed to store.
func Due(w workspace.Workspace) (ids []string) {
	entries, _ := os.ReadDir(DuePath(w, ""))
	for _, entry := range entries {
		if id, err := url.QueryUnescape(entry.Name()); err == nil && !strings.HasPrefix(id, ".") {
			ids = append(ids, id)
		}
	}
	return ids
}
