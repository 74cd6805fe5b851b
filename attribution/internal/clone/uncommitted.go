package clone

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

// How much uncommitted work is listed line by line. Each commit reads the list.
const (
	mostListedFiles = 1000
	mostListedLines = 20000
	mostStashes     = 16
)

// listUncommitted lists the lines that a working tree has and its HEAD lacks.
func listUncommitted(ctx context.Context, ws workspace.Workspace, store *objects.Store, root string, reason record.Reason) (assign.Unwatched, error) {
	work := assign.Unwatched{Reason: reason, Time: time.Now().Unix(), Files: map[string][]assign.Print{}}
	runner := git.Runner{Dir: root, Env: git.Detached(ws.Env)}
	status, err := runner.Output(ctx, "--no-optional-locks", "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules")
	read := 0
	listedLines := 0
	for entry := range strings.SplitSeq(string(status), "\x00") {
		path, headBlob := changedPath(entry)
		if path == "" {
			continue
		}
		if read == mostListedFiles {
			work.Overflow = true
			break
		}
		read++
		data, _ := ReadWorking(root, path, journal.MaxContent) // A file that is gone or too large has no lines.
		if objects.IsBinary(data) {
			continue
		}
		old, _ := store.Lines(ctx, headBlob)
		prints := assign.Prints(old, lines.Split(data))
		if listedLines+len(prints) > mostListedLines {
			work.Overflow = true
		} else if len(prints) > 0 {
			work.Files[path] = prints
			listedLines += len(prints)
		}
	}
	return work, err
}

// changedPath reads an entry of git status. The blob is the one in HEAD, or "".
func changedPath(entry string) (path, blob string) {
	if untracked, ok := strings.CutPrefix(entry, "? "); ok {
		return untracked, ""
	}
	fields := strings.SplitN(entry, " ", 9)
	if fields[0] != "1" || len(fields) != 9 {
		return "", ""
	}
	if !objects.IsID(fields[6]) {
		return fields[8], ""
	}
	return fields[8], fields[6]
}

// listStashed lists the lines of each of the latest stashes.
func listStashed(ctx context.Context, store *objects.Store, reason record.Reason) []assign.Unwatched {
	if _, err := store.Resolve(ctx, "refs/stash"); err != nil {
		return nil
	}
	out, _ := store.Git(ctx, "rev-list", "--walk-reflogs", "refs/stash", "--") // What cannot be read holds no lines.
	ids := strings.Fields(out)
	var list []assign.Unwatched
	for _, id := range ids[:min(len(ids), mostStashes)] {
		parents := store.Parents(ctx, id)
		if len(parents) == 0 {
			continue
		}
		changes, _ := store.Diff(ctx, treeOf(ctx, store, parents[0]), treeOf(ctx, store, id))
		// A stash keeps untracked files in its third parent.
		if len(parents) == 3 {
			untracked, _ := store.Diff(ctx, "", treeOf(ctx, store, parents[2]))
			changes = append(changes, untracked...)
		}
		work := assign.Unwatched{Reason: reason, Time: time.Now().Unix(), Files: map[string][]assign.Print{}}
		for _, change := range changes[:min(len(changes), mostListedFiles)] {
			old, _ := store.Lines(ctx, change.Old)
			new, _ := store.Lines(ctx, change.New)
			work.Files[change.Path] = assign.Prints(old, new)
		}
		list = append(list, work)
	}
	return list
}

func treeOf(ctx context.Context, store *objects.Store, id string) string {
	commit, err := store.Commit(ctx, id)
	if err != nil {
		return ""
	}
	return commit.Tree
}

// workingRoots returns the folder of each working tree.
func workingRoots(ws workspace.Workspace) []string {
	roots := []string{ws.Root}
	for _, gitDir := range gitDirs(ws) {
		pointer, err := os.ReadFile(filepath.Join(gitDir, "gitdir"))
		switch {
		case gitDir == ws.GitDir:
		case err == nil:
			roots = append(roots, filepath.Dir(strings.TrimSpace(string(pointer))))
		case filepath.Base(gitDir) == ".git":
			roots = append(roots, filepath.Dir(gitDir))
		}
	}
	return roots
}
