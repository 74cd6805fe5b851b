package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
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
	named := map[Content]bool{}
	for _, fact := range facts {
		for _, c := range fact.Changes {
			named[c.Before], named[c.After], named[c.Wrote], named[c.Replaced] = true, true, true, true
		}
	}
	for _, entry := range entries {
		name := Content(entry.Name())
		if info, statErr := entry.Info(); statErr == nil && info.ModTime().Before(before) && !named[name] && !keep[name] {
			err = errors.Join(err, os.Remove(j.contentPath(name)))
		}
	}
	return err
}
