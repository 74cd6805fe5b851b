// Package controlplane attests stored evidence sets to a Chainloop control
// plane, through the user's own chainloop CLI and its login.
//
// [Enqueue] marks sets for upload, and [Send] uploads all that are marked. A
// set stays on disk either way, and a failed upload stays in the queue.
package controlplane

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	queueDir     = "uploads"
	queueVersion = 1
)

// Target is where an attestation goes.
type Target struct {
	Organization string `json:"organization,omitempty"`
	Project      string `json:"project"`
	Version      string `json:"project_version,omitempty"` // "" is the latest
	Workflow     string `json:"workflow"`
	Contract     string `json:"contract,omitempty"`
}

// TargetOf returns the target that a configuration names.
func TargetOf(c config.Config) Target {
	return Target{Organization: c.Organization, Project: c.Project, Version: c.ProjectVersion, Workflow: cmp.Or(c.Workflow, "ai-coding-session"), Contract: c.Contract}
}

// Upload is a set that waits to be sent.
type Upload struct {
	Session string `json:"session"`
	Target  Target `json:"target"`
}

type storedUpload struct {
	Version int `json:"version"`
	Upload
}

func queuePath(ws workspace.Workspace, session string) string {
	return ws.Private(queueDir, workspace.SafeName(session)+".json")
}

// Enqueue marks the stored sets of sessions for upload.
func Enqueue(ws workspace.Workspace, target Target, sessions ...string) (err error) {
	if target.Project == "" && len(sessions) > 0 {
		return errors.New("no Chainloop project is set: run trace init --project NAME")
	}
	for _, id := range sessions {
		err = errors.Join(err, workspace.WriteJSON(queuePath(ws, id), storedUpload{Version: queueVersion, Upload: Upload{Session: id, Target: target}}))
	}
	return err
}

// Pending returns the uploads that can be read, and the errors of the others.
func Pending(ws workspace.Workspace) (uploads []Upload, err error) {
	entries, err := os.ReadDir(ws.Private(queueDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		var stored storedUpload
		readErr := workspace.ReadJSON(ws.Private(queueDir, entry.Name()), queueVersion, &stored)
		if err = errors.Join(err, readErr); readErr == nil {
			uploads = append(uploads, stored.Upload)
		}
	}
	return uploads, err
}

// Discard empties the queue. The sets stay on disk.
func Discard(ws workspace.Workspace) error { return os.RemoveAll(ws.Private(queueDir)) }
