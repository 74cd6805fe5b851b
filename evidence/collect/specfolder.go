package collect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	capturesDir = "captures" // the private copy of the spec folder
	ignoreFile  = ".gitignore"
)

const instruction = `Trace records what this session was asked to build. When the work rests on a ticket, a document, or a plan from outside the chat or from plan mode, save each such source as one file in
%s
and tell the user in one line. Start a text file with this header, then give the source word for word:
---
kind: ticket | document | text
role: task | spec | plan | reference
title: a short title
description: one sentence
uri: its URL, or its path (absolute, or from the repository root)
---
For a local text file, the whole body is this line:
` + placeholder + `
Copy an image or other binary file in as it is, with role, title and description in <file name>.meta.yaml. Do not save pasted images, or what was only agreed in the chat. With no such source, do nothing.`

const reminder = "Trace: if this prompt brings a new or changed ticket, document or plan, save it in %s (header between --- lines: kind, role, title, description, uri). Otherwise do nothing."

// specFolder is where an agent saves captures. It lies in the working tree,
// because agents may not write under .git.
type specFolder struct {
	root, name string
}

// levels lists the folder and its parents below the root, outermost first.
func (f specFolder) levels() [3]string {
	top := filepath.Join(f.root, ".chainloop")
	return [3]string{top, filepath.Join(top, "specs"), filepath.Join(top, "specs", f.name)}
}

func (f specFolder) path() string { return f.levels()[2] }

// exists refuses links, which a repository could commit to lead us out of it.
func (f specFolder) exists() (bool, error) {
	for _, dir := range f.levels() {
		info, err := os.Lstat(dir)
		if errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		if !info.IsDir() {
			return false, fmt.Errorf("%s is a link or a file, so specs are not captured: remove it, or set traceSpecs: false", dir)
		}
	}
	return true, nil
}

// complete reports whether the folder was filled with the earlier captures, so
// that a file which it lacks was deleted on purpose. Its own ignore file says so.
func (f specFolder) complete() bool {
	_, err := os.Lstat(filepath.Join(f.path(), ignoreFile))
	return err == nil
}

func (f specFolder) remove() error {
	if exists, _ := f.exists(); !exists {
		return nil
	}
	// A kill midway must not leave a folder that looks complete.
	_ = os.Remove(filepath.Join(f.path(), ignoreFile))
	if err := os.RemoveAll(f.path()); err != nil {
		return err
	}
	levels := f.levels()
	if left, _ := os.ReadDir(levels[1]); len(left) == 1 && left[0].Name() == ignoreFile {
		// Git never checks a file out as private, so this one is ours.
		if info, err := left[0].Info(); err == nil && info.Mode() == files.PrivateFile {
			_ = os.Remove(filepath.Join(levels[1], ignoreFile))
		}
	}
	_ = os.Remove(levels[1]) // These two fail unless they are empty.
	_ = os.Remove(levels[0])
	return nil
}

// startCheckout returns the checkout that the session started in, if it still exists.
func (s Session) startCheckout() (git.Checkout, bool) {
	if !filepath.IsAbs(s.State.Home) || !s.Workspace.InGit() {
		return git.Checkout{}, false
	}
	checkout, err := git.Find(s.State.Home)
	return checkout, err == nil
}

// specFolder is the same from whichever linked worktree a hook or a push runs.
func (s Session) specFolder() specFolder {
	folder := specFolder{root: s.Workspace.Root, name: workspace.SafeName(s.State.ID)}
	if start, ok := s.startCheckout(); ok && start.CommonDir == s.Workspace.CommonDir {
		folder.root = start.Root
	}
	return folder
}

func (s Session) askForSpecs(ctx context.Context, event agent.Event) (string, error) {
	if s.Workspace.Config.NoSpecPrompts || len(event.Finished) > 0 {
		return "", nil
	}
	folder := s.specFolder()
	exists, err := folder.exists()
	if err != nil {
		return "", err
	}
	text := instruction
	if !exists || !folder.complete() {
		// This is also a session whose start was missed, so it gets the whole instruction.
		if err := s.locked(ctx, func() error { return s.openSpecFolder(folder) }); err != nil {
			return "", err
		}
	} else if event.Kind == agent.Prompt {
		text = reminder
	}
	return fmt.Sprintf(text, folder.path()), nil
}

// openSpecFolder makes the folder, with the captures of a session that is resumed.
func (s Session) openSpecFolder(folder specFolder) error {
	if err := s.keepCaptures(); err != nil {
		return err
	}
	if err := os.MkdirAll(folder.path(), 0o755); err != nil {
		return err
	}
	shared := filepath.Join(folder.levels()[1], ignoreFile)
	if _, err := os.Lstat(shared); err != nil {
		if err := files.WriteAtomic(shared, []byte("*\n"), files.PrivateFile); err != nil {
			return err
		}
	}
	if err := copyCaptures(s.path(capturesDir), folder.path(), false); err != nil {
		return err
	}
	return files.WriteAtomic(filepath.Join(folder.path(), ignoreFile), []byte("*\n"), files.PrivateFile)
}

// keepCaptures copies the spec folder into private state, where it outlives the session and git clean.
func (s Session) keepCaptures() error {
	folder := s.specFolder()
	if start, ok := s.startCheckout(); ok && start.CommonDir != s.Workspace.CommonDir {
		if other := (specFolder{root: start.Root, name: folder.name}); other.complete() {
			folder = other
		}
	}
	// A folder that is refused has been reported when the session started, and holds nothing of ours.
	if exists, _ := folder.exists(); !exists {
		return nil
	}
	return copyCaptures(folder.path(), s.path(capturesDir), folder.complete())
}

// listCaptures returns the regular files of a folder that are not hidden.
func listCaptures(dir string) (map[string]fs.FileInfo, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	found := map[string]fs.FileInfo{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			found[entry.Name()] = info
		}
	}
	return found, err
}

func copyCaptures(from, to string, mirror bool) error {
	wanted, errFrom := listCaptures(from)
	held, errTo := listCaptures(to)
	err := errors.Join(errFrom, errTo)
	if err != nil {
		return err
	}
	for name, info := range wanted {
		// One byte too many is enough to have the file refused later.
		size := min(info.Size(), maxFile+1)
		if old, ok := held[name]; ok && old.Size() == size && old.ModTime().Equal(info.ModTime()) {
			continue
		}
		partial := filepath.Join(to, ".partial")
		_ = os.Remove(partial)
		copyErr := appendRange(partial, filepath.Join(from, name), 0, size, info.ModTime())
		if copyErr == nil {
			copyErr = os.Rename(partial, filepath.Join(to, name))
		}
		err = errors.Join(err, copyErr)
	}
	for name := range held {
		if _, ok := wanted[name]; mirror && !ok {
			err = errors.Join(err, os.Remove(filepath.Join(to, name)))
		}
	}
	return err
}

// RemoveSpecFolders takes the spec folders of all recorded sessions out of the working tree.
func RemoveSpecFolders(ws workspace.Workspace) error {
	states, err := ws.Sessions()
	for _, state := range states {
		session := Session{Workspace: ws, State: state}
		keepErr := session.keepCaptures()
		if keepErr == nil {
			keepErr = session.specFolder().remove()
		}
		err = errors.Join(err, keepErr)
	}
	return err
}
