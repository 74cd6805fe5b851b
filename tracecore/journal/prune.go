package journal

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Prune deletes the days of facts before a time, and the contents older than
// it that no remaining fact names and keep does not hold.
func (j Journal) Prune(before time.Time, keep map[Content]bool) error {
	days, err := j.days()
	for _, day := range days {
		if day < before.UTC().Format("2006-01-02") {
			err = errors.Join(err, os.Remove(filepath.Join(j.factsDir(), day)))
		}
	}
	facts, _, _, readErr := j.Read(nil)
	entries, listErr := os.ReadDir(j.contentPath(""))
	if errors.Is(listErr, fs.ErrNotExist) {
		listErr = nil
	}
	if err = errors.Join(err, readErr, listErr); err != nil {
		return err
	}
	needed := map[Content]bool{}
	maps.Copy(needed, keep)
	for _, fact := range facts {
		for _, name := range fact.contents() {
			needed[name] = true
		}
	}
	isNeeded := func(entry fs.DirEntry) bool {
		info, err := entry.Info()
		return err != nil || !info.ModTime().Before(before) || needed[Content(strings.TrimSuffix(entry.Name(), listSuffix))]
	}
	for _, entry := range entries {
		name, isList := strings.CutSuffix(entry.Name(), listSuffix)
		if !isList || !isNeeded(entry) {
			continue
		}
		names, err := j.pieceNames(Content(name))
		if err != nil {
			return err
		}
		for _, piece := range names {
			needed[piece] = true
		}
	}
	for _, entry := range entries {
		if !isNeeded(entry) {
			err = errors.Join(err, os.Remove(j.contentPath(Content(entry.Name()))))
		}
	}
	return err
}

// contents lists all that a fact names.
func (f Fact) contents() []Content {
	var names []Content
	for _, c := range f.Changes {
		names = append(names, c.Before, c.After, c.Wrote, c.Replaced)
	}
	for _, source := range f.Sources {
		names = append(names, source.Content)
	}
	return names
}
