// Package setdir holds the layout of an evidence set on disk, and the lock of its writers.
package setdir

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// The names in a set.
const (
	Statement      = "statement.json"
	Envelope       = "statement.dsse.json"
	Materials      = "materials"
	MaterialPrefix = "sha256-"
)

// Lock keeps other writers out of dir. Its file goes at unlock, so that a set holds nothing else.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	path := filepath.Join(dir, ".trace-lock")
	for {
		lock := flock.New(path)
		if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
			return nil, err
		}
		held, err := lock.Stat()
		// The writer before us may have removed the file that we waited for.
		if named, statErr := os.Stat(path); err == nil && statErr == nil && os.SameFile(held, named) {
			return func() {
				busy := os.Remove(path) != nil // Windows cannot remove an open file.
				_ = lock.Unlock()
				if busy {
					_ = os.Remove(path)
				}
			}, nil
		}
		_ = lock.Unlock()
		if err != nil {
			return nil, err
		}
	}
}
