package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// LastUsed returns the workspace with the trace directory that the clone last
// chose, which outlives a config that was deleted or changed.
func LastUsed(w workspace.Workspace) workspace.Workspace {
	if clone, _ := w.Clone(); clone.TracePath != "" {
		w.Dir = clone.TracePath
	}
	return w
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
	_ = os.Remove(from.Private())
	removeIfEmpty(from)
	// Another clone may take the folder that this one has left.
	clone, err := to.Clone()
	if err != nil || clone.TracePath != from.Dir {
		return err
	}
	clone.TracePath = ""
	return to.SaveClone(clone)
}

// RemoveState deletes our private state from trace directories of one clone. Stored evidence and the commit records stay.
// So do the marks of withheld sessions, without which an import would bring their text back,
// and the retention, without which a later init would keep the stored conversations for ever.
func RemoveState(places []workspace.Workspace) error {
	for _, w := range places {
		settings, _ := w.Clone() // Settings that do not open have no retention in force.
		clone := filepath.Dir(filepath.Clean(w.ClonePath("")))
		marks := w.ClonePath("withheld")
		if err := errors.Join(removeExcept(w.Private(), marks), removeExcept(clone, marks)); err != nil {
			return err
		}
		if settings.RetentionDays > 0 {
			if err := w.SaveClone(workspace.Clone{RetentionDays: settings.RetentionDays}); err != nil {
				return err
			}
		}
		removeIfEmpty(w)
		_ = os.Remove(filepath.Dir(clone))
	}
	return nil
}

// removeExcept deletes a path, but for one below it and the folders that lead there.
func removeExcept(path, kept string) error {
	_, holds := files.Within(path, kept)
	if _, err := os.Lstat(kept); err != nil || !holds {
		return os.RemoveAll(path)
	}
	if path == kept {
		return nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		err = errors.Join(err, removeExcept(filepath.Join(path, entry.Name()), kept))
	}
	return err
}

// removeIfEmpty deletes a trace directory, unless it still holds something, such as evidence.
func removeIfEmpty(w workspace.Workspace) {
	_ = os.Remove(w.EvidenceRoot())
	if entries, _ := os.ReadDir(w.Dir); len(entries) == 1 && entries[0].Name() == ".gitignore" {
		_ = os.Remove(filepath.Join(w.Dir, ".gitignore"))
	}
	_ = os.Remove(w.Dir)
}
