package share

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrLongFetch means that a [Outbox.Hurried] send needs a fetch that may take long. Git
// cannot resume one, so it is for a process that nobody waits for.
var ErrLongFetch = errors.New("the team's records have to be fetched first")

// fetchForAppend brings our copy of a ref up to date. Known is the commit that it has now.
func (o Outbox) fetchForAppend(ctx context.Context, address, ref, known string, refused error) error {
	if o.Hurried && known == "" && isStale(refused) {
		return ErrLongFetch
	}
	before := o.partialPacks()
	err := fetch(ctx, o.git(), o.Workspace.Config, address, ref)
	if err == nil || ctx.Err() == nil {
		return err
	}
	// Of several, one belongs to another git.
	left := slices.DeleteFunc(o.partialPacks(), func(path string) bool { return slices.Contains(before, path) })
	if len(left) == 1 {
		_ = os.Remove(left[0]) // Git's own pruning gets it later.
	}
	if o.Hurried && isStale(refused) && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return ErrLongFetch
	}
	return err
}

// partialPacks lists what git is still receiving, or left when it was stopped.
func (o Outbox) partialPacks() []string {
	dir := filepath.Join(o.Workspace.CommonDir, "objects", "pack")
	names, _ := fs.Glob(os.DirFS(dir), "tmp_pack_*") // It fails only on a bad pattern.
	for n, name := range names {
		names[n] = filepath.Join(dir, name)
	}
	return names
}

// isStale reports whether the remote answered, and its ref is not where we saw it last.
func isStale(refused error) bool { return strings.Contains(refused.Error(), "stale info") }
