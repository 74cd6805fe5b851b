package attribution

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	// retention is how long the journal keeps lines that are committed or gone.
	retention = 30 * 24 * time.Hour
	// A journal above maxJournalBytes keeps them for less, but open calls need minRetention.
	maxJournalBytes = 512 << 20
	minRetention    = 2 * 24 * time.Hour
)

// Prune deletes what the journal has held for 30 days, or for as few as two
// while it is above 512 MiB, unless its lines still wait to be committed.
// It records missed commits first, and works at most once a day.
func Prune(ctx context.Context, ws workspace.Workspace, now time.Time) error {
	stamp, dir := statePath(ws, "pruned"), ws.Journal().Dir
	today := now.UTC().Format(time.DateOnly)
	if last, _ := os.ReadFile(stamp); string(last) == today || !exists(dir) {
		return nil
	}
	if !ws.InGit() {
		return shrink(dir, now, func(before time.Time) error { return ws.Journal().Prune(before, nil) })
	}
	if err := Begin(ctx, ws); err != nil {
		return err
	}
	return writing(ctx, ws, func(c *clone) error {
		c.catchUp(ctx)
		ledger := c.claims(ctx)
		if err := c.flush(ctx); err != nil {
			return err
		}
		// A stash keeps untracked files in its third parent.
		out, err := c.repo.runGit(ctx, "log", "--walk-reflogs", "--no-show-signature", "--ignore-missing", "--format=%H %P", "refs/stash", "--")
		if err != nil {
			return err
		}
		var stashes []string
		for line := range strings.Lines(out) {
			if ids := strings.Fields(line); len(ids) >= 3 {
				stashes = append(append(stashes, ids[0]), ids[3:]...)
			}
		}
		err = shrink(dir, now, func(before time.Time) error { return ledger.Prune(before, stashes) })
		return errors.Join(err, files.WriteAtomic(stamp, []byte(today), files.PrivateFile))
	})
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
