// Package controlplane attests stored evidence sets to a Chainloop control
// plane, through the user's own chainloop CLI and its login.
//
// [Enqueue] marks sets for upload, and [Send] uploads all that are marked. A
// set stays on disk either way, and a failed upload stays in the queue.
package controlplane

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/trace/trace/tracecore/workspace"
)

const (
	queueDir     = "uploads"
	queueVersion = 1
)

// Upload is a set that waits to be sent.
type Upload struct {
	Session string `json:"session"`
	Target  Target `json:"target"`
	// Once marks a target that was given for one run, and does not follow the config.
	Once bool `json:"once,omitempty"`
}

type storedUpload struct {
	Version int `json:"version"`
	Upload
}

func queuePath(ws workspace.Workspace, session string) string {
	return ws.Private(queueDir, workspace.SafeName(session)+".json")
}

// Enqueue marks the stored sets of sessions for upload.
func Enqueue(ws workspace.Workspace, target Target, sessions ...string) error {
	return enqueue(ws, Upload{Target: target}, sessions)
}

// EnqueueOnce is [Enqueue] for a target that is not the config's. [Retarget] leaves it alone.
func EnqueueOnce(ws workspace.Workspace, target Target, sessions ...string) error {
	return enqueue(ws, Upload{Target: target, Once: true}, sessions)
}

// Retarget points the waiting uploads at the config's target, which may have
// been corrected since. None moves to another organization.
func Retarget(ws workspace.Workspace, target Target) (err error) {
	uploads, _ := Pending(ws) // Send reports those that cannot be read.
	for _, upload := range uploads {
		follows := !upload.Once && upload.Target.Organization == target.Organization
		if follows && upload.Target != target {
			err = errors.Join(err, Enqueue(ws, target, upload.Session))
		}
	}
	return err
}

func enqueue(ws workspace.Workspace, upload Upload, sessions []string) (err error) {
	if upload.Target.Project == "" && len(sessions) > 0 {
		return errors.New("no Chainloop project is set: run trace init --project NAME")
	}
	for _, id := range sessions {
		upload.Session = id
		err = errors.Join(err, workspace.WriteJSON(queuePath(ws, id), storedUpload{Version: queueVersion, Upload: upload}))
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
