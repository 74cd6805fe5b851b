package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/trace/trace/tracecore/agent"
)

const (
	sessionVersion = 1
	sessionFile    = "session.json"
)

// Session is the stored state of a recorded session.
type Session struct {
	agent.Session
	// Wrapped is set for a session that trace run started.
	Wrapped bool `json:"wrapped,omitempty"`
	// Checkouts lists the roots of the other clones that the session reached.
	Checkouts []string `json:"checkouts,omitempty"`
}

type storedSession struct {
	Version int `json:"version"`
	Session
}

// SessionPath returns a path in a session's private folder, which is pruned as a whole.
func (w Workspace) SessionPath(id string, elem ...string) string {
	return w.Private(append([]string{"sessions", SafeName(id)}, elem...)...)
}

// Session reads one session. An unknown id gives fs.ErrNotExist.
func (w Workspace) Session(id string) (Session, error) {
	return readSession(w.SessionPath(id, sessionFile))
}

// SaveSession writes one session, unless a later release has.
func (w Workspace) SaveSession(session Session) error {
	if _, err := w.Session(session.ID); errors.Is(err, ErrNewer) {
		return err
	}
	return WriteJSON(w.SessionPath(session.ID, sessionFile), storedSession{Version: sessionVersion, Session: session})
}

// Sessions returns every session that can be read, oldest first, and the errors of the others.
func (w Workspace) Sessions() ([]Session, error) {
	entries, err := os.ReadDir(w.Private("sessions"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var sessions []Session
	for _, entry := range entries {
		session, readErr := readSession(filepath.Join(w.Private("sessions"), entry.Name(), sessionFile))
		if readErr == nil {
			sessions = append(sessions, session)
		} else if !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
	}
	slices.SortStableFunc(sessions, func(a, b Session) int { return a.FirstSeen.Compare(b.FirstSeen) })
	return sessions, err
}

func readSession(path string) (Session, error) {
	var stored storedSession
	err := ReadJSON(path, sessionVersion, &stored)
	return stored.Session, err
}
