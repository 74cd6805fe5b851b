package clone

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/workspace"
)

const (
	// retention is how long the journal keeps lines that are committed or gone.
	retention = 30 * 24 * time.Hour
	// A journal above maxJournalBytes keeps them for less, but open calls need minRetention.
	maxJournalBytes = 512 << 20
	minRetention    = 2 * 24 * time.Hour
)

// Prune deletes what the journal no longer needs, and returns the sessions whose lines it still holds uncommitted.
func Prune(ctx context.Context, ws workspace.Workspace, now time.Time) (sessions []string, err error) {
	dir := ws.Journal().Dir
	if !exists(dir) {
		return nil, nil
	}
	if !ws.InGit() {
		return nil, shrink(dir, now, func(before time.Time) error { return ws.Journal().Prune(before, nil) })
	}
	if err := Begin(ctx, ws); err != nil {
		return nil, err
	}
	err = Update(ctx, ws, Thorough, func(c *Clone) error {
		c.CatchUp(ctx)
		ledger := c.ledger(ctx)
		if err := c.save(ctx); err != nil {
			return err
		}
		// A stash keeps untracked files in its third parent.
		out, err := c.objects.Git(ctx, "log", "--walk-reflogs", "--no-show-signature", "--ignore-missing", "--format=%H %P", "refs/stash", "--")
		if err != nil {
			return err
		}
		var stashes []string
		for line := range strings.Lines(out) {
			if ids := strings.Fields(line); len(ids) >= 3 {
				stashes = append(append(stashes, ids[0]), ids[3:]...)
			}
		}
		return shrink(dir, now, func(before time.Time) (err error) {
			sessions, err = ledger.Prune(before, stashes)
			return err
		})
	})
	return sessions, err
}

// shrink prunes with ever shorter retention until the folder fits.
func shrink(dir string, now time.Time, prune func(before time.Time) error) error {
	for age := retention; ; age = max(age/2, minRetention) {
		if err := prune(now.Add(-age)); err != nil || age == minRetention || sizeOf(dir) <= maxJournalBytes {
			return err
		}
	}
}

func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}
