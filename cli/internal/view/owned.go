package view

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// owned is a file with the owners of its lines.
type owned struct {
	attribution.Blame
	w     workspace.Workspace
	lines []string
	// working is set when the file was read from the disk.
	working     bool
	shallowEnds []string
}

// readOwned blames a file at a revision, or for "" as it is on disk.
func readOwned(ctx context.Context, c console.Console, rev, file string) (owned, error) {
	w, err := c.Workspace(ctx)
	if err != nil {
		return owned{}, err
	}
	path, err := pathInRepository(c, w, file)
	if err != nil {
		return owned{}, err
	}
	checkpoint(ctx, c, w)
	repository := attribution.Open(w)
	defer repository.Close()
	progress := NewProgress(c, "Following lines through history")
	result, err := blameFile(ctx, w, repository, rev, path)
	progress.Done()
	if errors.Is(err, fs.ErrNotExist) {
		return owned{}, fmt.Errorf("%w (git ls-files lists the files, git log the commits)", err)
	}
	sayWarnings(c, repository.Warnings())
	return result, err
}

func blameFile(ctx context.Context, w workspace.Workspace, repository *attribution.Repository, rev, path string) (owned, error) {
	result := owned{w: w, working: rev == "", shallowEnds: shallowEnds(w)}
	var content []byte
	var err error
	if result.working {
		result.Blame, err = repository.BlameWorkingTree(ctx, path)
		if err == nil {
			content, err = readOnDisk(filepath.Join(w.Root, path))
		} else if _, absent := repository.Content(ctx, "HEAD", path); errors.Is(err, fs.ErrNotExist) && absent == nil {
			return blameFile(ctx, w, repository, "HEAD", path) // It is deleted, or outside a sparse checkout.
		}
	} else if result.Blame, err = repository.Blame(ctx, rev, path); err == nil && len(result.Ranges) > 0 {
		content, err = repository.Content(ctx, result.Commit, path)
	}
	if err != nil || len(result.Ranges) == 0 {
		return result, err
	}
	for line := range strings.Lines(string(files.TrimBOM(content))) {
		result.lines = append(result.lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	// The file on disk may have changed since it was blamed.
	count := result.Ranges[len(result.Ranges)-1].End
	result.lines = append(result.lines, make([]string, max(0, count-len(result.lines)))...)[:count]
	return result, nil
}

// readOnDisk reads a file as git does: a link's content is its target.
func readOnDisk(path string) ([]byte, error) {
	if target, err := os.Readlink(path); err == nil {
		return []byte(target), nil
	}
	return os.ReadFile(path)
}

func pathInRepository(c console.Console, w workspace.Workspace, file string) (string, error) {
	full := file
	if !filepath.IsAbs(full) {
		full = filepath.Join(files.Resolve(c.Dir), full)
	}
	path, inside := files.Within(w.Root, full)
	if !inside {
		path, inside = files.Within(w.Root, filepath.Join(files.Resolve(filepath.Dir(full)), filepath.Base(full)))
	}
	if info, err := os.Lstat(full); err == nil && info.IsDir() {
		return "", fmt.Errorf("%q is a folder: name a file in it", file)
	}
	if !inside {
		return "", fmt.Errorf("%q is outside the repository at %s", file, w.Root)
	}
	return path, nil
}

// checkpoint counts the work of calls that have not ended. Without it, those lines are only unknown for now.
func checkpoint(ctx context.Context, c console.Console, w workspace.Workspace) {
	if !w.Config.Enabled() {
		return
	}
	if err := recording.Checkpoint(ctx, c, w); err != nil {
		c.Say("warning: the agents' latest calls may be missing: %v", err)
	}
}

// explainUnknown says why no line of a file has an owner, where that has a general cause.
func (o owned) explainUnknown(ctx context.Context, c console.Console) {
	if o.LeftOut != "" {
		c.Say("%s counts nowhere (%s), so its lines have no owner.", oneLine(o.Path), o.LeftOut)
		return
	}
	if slices.ContainsFunc(o.Ranges, o.olderThanClone) {
		c.Say("warning: %s", Shallow)
	}
	for _, r := range o.Ranges {
		if r.Kind != attribution.Unknown {
			return
		}
	}
	if refs, err := o.w.Git().Line(ctx, "for-each-ref", "--count=1", record.NotesRef); err == nil && refs == "" {
		hintToStart(c, o.w, "This repository has no records yet.")
	}
}

// shortIDs abbreviates session ids as far as keeps them apart. Some agents start theirs with the time.
func shortIDs(ids []string) map[string]string {
	for size := 8; ; size += 5 {
		short := map[string]string{}
		owners := map[string]string{}
		apart := true
		for _, id := range ids {
			runes := []rune(id)
			prefix := string(runes[:min(len(runes), size+strings.IndexByte(id[:min(len(id), 5)], '_')+1)])
			apart = apart && (owners[prefix] == "" || owners[prefix] == id)
			short[id] = prefix
			owners[prefix] = id
		}
		if apart {
			return short
		}
	}
}
