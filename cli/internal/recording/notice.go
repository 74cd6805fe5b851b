package recording

import (
	"os"
	"time"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// noticeLife keeps a person's own push from being announced in a session long after.
const noticeLife = 10 * time.Minute

// LeaveNotice keeps a message for the session's next closing hook, since an
// agent does not show the user what a git hook prints.
func LeaveNotice(w workspace.Workspace, session, text string) error {
	return files.WriteAtomic(w.SessionPath(session, "notice"), []byte(text), files.PrivateFile)
}

// TakeNotice returns a fresh message once, or "".
func TakeNotice(w workspace.Workspace, session string, now time.Time) string {
	path := w.SessionPath(session, "notice")
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	text, _ := os.ReadFile(path)
	if os.Remove(path) != nil || now.Sub(info.ModTime()) > noticeLife {
		return ""
	}
	return string(text)
}
