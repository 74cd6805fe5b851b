package githook

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/tracecore/files"
)

// NamedIn finds the commits that git names in the message of a revert, a cherry-pick or a squash.
func NamedIn(ctx context.Context, store *objects.Store, message string) []string {
	const most = 16
	var named []string
	for line := range strings.Lines(message) {
		before, after, _ := strings.Cut(line, "commit ")
		id := after[:len(after)-len(strings.TrimLeft(after, "0123456789abcdef"))]
		switch {
		case !objects.IsID(id) || len(named) >= most:
		case before == "This reverts ":
			named = append(named, store.Parents(ctx, id)...)
		case before == "" || before == "(cherry picked from ":
			named = append(named, id)
		}
	}
	return named
}

// OperationSources names what a merge, cherry-pick, revert or squash under way brings in.
func OperationSources(ctx context.Context, store *objects.Store, gitDir string) []string {
	ids := MergeHeads(gitDir)
	if picked := pseudoRef(ctx, store, gitDir, "CHERRY_PICK_HEAD"); picked != "" {
		ids = append(ids, picked)
	}
	if reverted := pseudoRef(ctx, store, gitDir, "REVERT_HEAD"); reverted != "" {
		ids = append(ids, store.Parents(ctx, reverted)...)
	}
	return append(ids, NamedIn(ctx, store, gitFile(gitDir, "SQUASH_MSG"))...)
}

// MergeHeads returns the further parents of a merge that is under way.
func MergeHeads(gitDir string) []string { return strings.Fields(gitFile(gitDir, "MERGE_HEAD")) }

func pseudoRef(ctx context.Context, store *objects.Store, gitDir, name string) string {
	if _, err := os.Stat(filepath.Join(gitDir, "reftable")); err == nil {
		id, _ := store.Resolve(ctx, name)
		return id
	}
	return strings.TrimSpace(gitFile(gitDir, name))
}

func gitFile(gitDir, name string) string {
	data, _ := files.ReadLimited(filepath.Join(gitDir, name), 4<<20)
	return string(data)
}
