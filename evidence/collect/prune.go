package collect

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/workspace"
)

// Retention is how long a session's private folder outlives its last activity.
const Retention = 30 * 24 * time.Hour

// Prune removes the private folders of the sessions that have been idle for
// longer than [Retention], except those that needed reports, and returns their
// ids. Stored evidence sets stay.
func Prune(ws workspace.Workspace, now time.Time, needed func(id string) bool) (removed []string, err error) {
	root := ws.Private("sessions")
	entries, err := os.ReadDir(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		dir := filepath.Join(root, entry.Name())
		if !entry.IsDir() || activeSince(dir, now.Add(-Retention)) {
			continue
		}
		state := sessionIn(ws, dir)
		if needed != nil && needed(state.ID) {
			continue
		}
		session := Session{Workspace: ws, State: state}
		if removeErr := errors.Join(session.specFolder().remove(), os.RemoveAll(dir)); removeErr != nil {
			err = errors.Join(err, removeErr)
			continue
		}
		removed = append(removed, state.ID)
	}
	return removed, err
}

// sessionIn falls back on the folder's name, so that a damaged session is pruned too.
func sessionIn(ws workspace.Workspace, dir string) workspace.Session {
	var state workspace.Session
	if workspace.ReadJSON(filepath.Join(dir, "session.json"), 1, &state) != nil || ws.SessionPath(state.ID) != dir {
		state = workspace.Session{}
		state.ID = filepath.Base(dir)
	}
	return state
}

// activeSince ignores folders and locks, which change when a session is only read.
func activeSince(dir string, since time.Time) (active bool) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(entry.Name(), ".lock") {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.ModTime().After(since) {
			active = true
			return fs.SkipAll
		}
		return nil
	})
	if info, err := os.Stat(filepath.Join(dir, "session.json")); info == nil && errors.Is(err, fs.ErrNotExist) {
		// A session's first hook may be making the folder right now.
		folder, err := os.Stat(dir)
		return active || err != nil || folder.ModTime().After(since)
	}
	return active
}
