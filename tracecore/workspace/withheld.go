package workspace

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/files"
)

// DisableVariable switches recording off for the processes that have it set.
const DisableVariable = "TRACE_DISABLE"

// Disabled reports whether [DisableVariable] is set. A value that is not clearly "no" counts, so a typo records nothing.
func Disabled(env tracecore.Env) bool {
	value := strings.ToLower(strings.TrimSpace(env.Get(DisableVariable)))
	on, err := strconv.ParseBool(value)
	if err == nil {
		return on
	}
	return value != "" && value != "no" && value != "off"
}

// Paused reports whether recording is paused in this clone.
func (w Workspace) Paused() bool { return exists(w.ClonePath("paused")) }

// SetPaused pauses or resumes recording in this clone.
func (w Workspace) SetPaused(paused bool) error {
	return setMark(w.ClonePath("paused"), paused)
}

// Withholding says why no more of a session's text may be kept.
type Withholding string

// The reasons for withholding.
const (
	// Forgotten means that all of its text is to be gone.
	Forgotten Withholding = "forgotten"
	// Unrecorded means that it worked while recording was off, which its transcript would reveal.
	Unrecorded Withholding = "unrecorded"
)

// Withheld says why a session's text is no longer collected, or gives "".
func (w Workspace) Withheld(session string) Withholding {
	for _, why := range []Withholding{Forgotten, Unrecorded} {
		if exists(w.withheldPath(session, why)) {
			return why
		}
	}
	return ""
}

// Withhold stops the collecting of a session's text for good.
func (w Workspace) Withhold(session string, why Withholding) error {
	path := w.withheldPath(session, why)
	if exists(path) {
		return nil
	}
	return files.WriteAtomic(path, nil, files.PrivateFile)
}

// HasForgotten reports whether any session was forgotten here.
func (w Workspace) HasForgotten() bool { return exists(filepath.Dir(w.withheldPath("", Forgotten))) }

// withheldPath goes by a digest, so that the mark does not name the session.
func (w Workspace) withheldPath(session string, why Withholding) string {
	return filepath.Join(w.ClonePath("withheld"), "v1", string(why), fmt.Sprintf("%x", sha256.Sum256([]byte(session))))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
