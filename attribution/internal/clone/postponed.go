package clone

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/githook"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// The file of originals has a line for each of the latest commits that was made
// from others: its id, and then theirs. Git forgets them when the hook has ended.
const (
	originalsFile    = "originals"
	maxOriginalsSize = 256 << 10
)

// KeepOriginals notes what HEAD was made from, so that it can be recorded as well later as now.
func KeepOriginals(ctx context.Context, ws workspace.Workspace) error {
	batch := objects.NewBatch(ws.Git(), objects.Loose{GitDir: ws.GitDir, CommonDir: ws.CommonDir})
	defer batch.Close()
	store := objects.NewStore(batch)
	originals := append(githook.OperationSources(ctx, store, ws.GitDir), githook.FixupSource(ws.GitDir)...)
	if len(originals) == 0 && !exists(handoverPath(ws)) {
		return nil
	}
	head, err := store.Head(ctx)
	if err != nil || head.ID == "" {
		return err
	}
	line := strings.Join(slices.Concat([]string{head.ID}, takeHandover(ws, head.Tree), originals), " ") + "\n"
	path := statePath(ws, originalsFile)
	if info, err := os.Stat(path); err != nil || info.Size() < maxOriginalsSize {
		return files.Append(path, []byte(line))
	}
	data, _ := os.ReadFile(path) // Without it, originals are sought by author and subject.
	_, later, _ := strings.Cut(string(data[len(data)/2:]), "\n")
	return files.WriteAtomic(path, []byte(later+line), files.PrivateFile)
}

// LeavePicksToShim has the post-commit shim stand in for [KeepOriginals] while a rebase runs by itself.
func LeavePicksToShim(ws workspace.Workspace) error {
	return githook.LeavePicksToShim(ws.GitDir, statePath(ws, originalsFile))
}

// keptOriginals returns what [KeepOriginals] noted for some commits, in their order.
func (c *Clone) keptOriginals(commits ...string) []string {
	if c.originals == "" {
		data, _ := os.ReadFile(statePath(c.ws, originalsFile)) // Most clones have none.
		c.originals = "\n" + string(data)
	}
	var originals []string
	for _, commit := range commits {
		_, rest, _ := strings.Cut(c.originals, "\n"+commit+" ")
		line, _, _ := strings.Cut(rest, "\n")
		originals = append(originals, slices.DeleteFunc(strings.Fields(line), func(id string) bool { return !objects.IsID(id) })...)
	}
	return originals
}
