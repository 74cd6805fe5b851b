// Package install edits the files that hold our hooks.
//
// Every edit is worked out before any is written, so a file that does not
// parse leaves all files untouched. A ledger under .git keeps what each file
// held before, which lets uninstall restore it byte for byte.
package install

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	ledgerVersion   = 1
	maxSettingsSize = 16 << 20
)

// transform turns a file's content into its new content. Nil is a missing file.
type transform func([]byte) ([]byte, error)

// Plan is a set of edits to the settings files of one clone.
type Plan struct {
	workspace workspace.Workspace
	ledger    ledger
	edits     []edit
	// newer is set if a later release wrote the ledger, which must then stay as it is.
	newer error
}

type edit struct {
	path    string
	content []byte // nil deletes
	keep    string // the folder at which deleting empty folders stops
}

type ledger struct {
	Version int                    `json:"version"`
	Files   map[string]ledgerEntry `json:"files"`
}

type ledgerEntry struct {
	Original []byte `json:"original"` // null when we created the file
	Written  string `json:"written"`  // the digest of what we left there
}

// NewPlan starts an empty plan.
func NewPlan(w workspace.Workspace) *Plan {
	plan := &Plan{workspace: w}
	// Without a ledger, removal still takes out exactly our entries.
	err := workspace.ReadJSON(plan.ledgerPath(), ledgerVersion, &plan.ledger)
	if err != nil || plan.ledger.Files == nil {
		plan.ledger.Files = map[string]ledgerEntry{}
	}
	if errors.Is(err, workspace.ErrNewer) {
		plan.newer = err
	}
	plan.ledger.Version = ledgerVersion
	return plan
}

func (p *Plan) ledgerPath() string { return p.workspace.ClonePath("installed.json") }

// Changed lists the files that Apply would write or delete.
func (p *Plan) Changed() []string {
	var paths []string
	for _, e := range p.edits {
		paths = append(paths, e.path)
	}
	return paths
}

// add plans to pass the file at root/name through change.
func (p *Plan) add(root, name string, change transform) error {
	path, current, err := read(root, name)
	if err != nil {
		return err
	}
	content, err := change(current)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if bytes.Equal(content, current) {
		return nil
	}
	entry, known := p.ledger.Files[path]
	switch {
	case !known:
		p.ledger.Files[path] = ledgerEntry{Original: current, Written: digest(content)}
	case entry.Written == digest(current):
		p.ledger.Files[path] = ledgerEntry{Original: entry.Original, Written: digest(content)}
	} // Otherwise the person has edited it since, and the original must not come back.
	p.edits = append(p.edits, edit{path: path, content: content, keep: root})
	return nil
}

// remove plans to take our part out of the file at root/name. An original
// that holds the marker came with a teammate's init, and is not restored.
func (p *Plan) remove(root, name, marker string, strip transform) error {
	path, current, err := read(root, name)
	// Worktrees share some files.
	if err != nil || current == nil || slices.Contains(p.Changed(), path) {
		return err
	}
	content, err := strip(current)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if entry, known := p.ledger.Files[path]; known && entry.Written == digest(current) && !bytes.Contains(entry.Original, []byte(marker)) {
		content = entry.Original
	}
	delete(p.ledger.Files, path)
	if content == nil || !bytes.Equal(content, current) {
		p.edits = append(p.edits, edit{path: path, content: content, keep: root})
	}
	return nil
}

// addLines plans to append each text that the file lacks.
func (p *Plan) addLines(root, name string, texts ...string) error {
	return p.add(root, name, func(content []byte) ([]byte, error) {
		for _, text := range texts {
			if !bytes.Contains(toLF(content), []byte(text)) {
				if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
					text = "\n" + text
				}
				content = slices.Concat(content, []byte(text))
			}
		}
		return content, nil
	})
}

func withoutLines(content []byte, texts ...string) []byte {
	for _, text := range texts {
		content = bytes.ReplaceAll(bytes.ReplaceAll(content, []byte(text), nil), toCRLF([]byte(text)), nil)
	}
	return content
}

func toLF(text []byte) []byte   { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
func toCRLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }

// read follows links, but not out of root: a committed link must not steer our writes.
func read(root, name string) (path string, content []byte, err error) {
	given := filepath.Join(root, filepath.FromSlash(name))
	path = files.Resolve(given)
	if _, inside := files.Within(files.Resolve(root), path); !inside {
		return "", nil, fmt.Errorf("%s links to %s, outside the repository: replace the link with a file", given, path)
	}
	content, err = files.ReadLimited(path, maxSettingsSize)
	if errors.Is(err, fs.ErrNotExist) {
		return path, nil, nil
	}
	return path, content, err
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// Apply writes the planned edits.
func (p *Plan) Apply() error {
	if len(p.edits) == 0 {
		return nil
	}
	if p.newer != nil {
		return p.newer
	}
	if err := workspace.WriteJSON(p.ledgerPath(), p.ledger); err != nil {
		return err
	}
	for _, e := range p.edits {
		if err := e.apply(); err != nil {
			return err
		}
	}
	return nil
}

func (e edit) apply() error {
	if e.content != nil {
		return writeKeepingMode(e.path, e.content, 0o644)
	}
	if err := os.Remove(e.path); err != nil {
		return err
	}
	// Remove fails on the first folder that still holds something.
	for dir := filepath.Dir(e.path); dir != e.keep && os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}

func writeKeepingMode(path string, content []byte, mode fs.FileMode) error {
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return files.WriteAtomic(path, content, mode)
}
