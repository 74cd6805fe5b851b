package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// Destination says in one sentence where a push puts the evidence.
func Destination(w workspace.Workspace) string {
	if w.Config.Storage == config.ControlPlane {
		return fmt.Sprintf("Each git push uploads redacted evidence to the Chainloop project %q.", w.Config.Project)
	}
	text := "Each git push stores redacted evidence in " + w.EvidenceRoot()
	if clone, _ := w.Clone(); clone.ShareEvidence && w.Config.Share == config.ShareEvidence {
		text += " and sends it to the git remote"
	}
	return text + "."
}

// MoveState takes the journal, the sessions and the evidence along to a new trace directory.
func MoveState(from, to workspace.Workspace) error {
	if from.Dir == to.Dir {
		return nil
	}
	stays := filepath.Clean(from.ClonePath(""))
	for source, target := range map[string]string{from.Private(): to.Private(), from.EvidenceRoot(): to.EvidenceRoot()} {
		entries, err := os.ReadDir(source)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = os.MkdirAll(target, files.PrivateDir)
		}
		for _, entry := range entries {
			if path := filepath.Join(source, entry.Name()); path != stays {
				err = errors.Join(err, os.Rename(path, filepath.Join(target, entry.Name())))
			}
		}
		if err != nil {
			return fmt.Errorf("the trace directory is now %s, but some of its data is still in %s: move it by hand: %w", to.Dir, from.Dir, err)
		}
	}
	return nil
}

// RemoveState deletes our private state. Stored evidence and the commit records stay.
func RemoveState(w workspace.Workspace) error {
	clone := filepath.Dir(filepath.Clean(w.ClonePath("")))
	if err := errors.Join(os.RemoveAll(w.Private()), os.RemoveAll(clone)); err != nil {
		return err
	}
	// Each of these fails if the folder still holds anything, such as evidence.
	_ = os.Remove(w.EvidenceRoot())
	if entries, _ := os.ReadDir(w.Dir); len(entries) == 1 && entries[0].Name() == ".gitignore" {
		_ = os.Remove(filepath.Join(w.Dir, ".gitignore"))
	}
	_ = os.Remove(w.Dir)
	_ = os.Remove(filepath.Dir(clone))
	return nil
}
