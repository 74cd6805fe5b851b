package view

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

func pathInRepository(c console.Console, w workspace.Workspace, file string) (string, error) {
	full := file
	if !filepath.IsAbs(full) {
		full = filepath.Join(files.Resolve(c.Dir), full)
	}
	path, inside := files.Within(w.Root, files.ResolveEntry(full))
	if !inside {
		path, inside = files.Within(w.Root, full)
	}
	if info, err := os.Lstat(full); err == nil && info.IsDir() {
		return "", fmt.Errorf("%q is a folder: name a file in it", file)
	}
	if !inside {
		return "", fmt.Errorf("%q is outside the repository at %s", file, w.Root)
	}
	return path, nil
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

// blameNamed blames the file that a user named, at a revision or for "" as it is on disk.
func blameNamed(ctx context.Context, c console.Console, source *project.Project, rev, name string) (project.File, error) {
	path, err := pathInRepository(c, source.Workspace, name)
	if err != nil {
		return project.File{}, err
	}
	defer SayWarnings(c, source)
	return source.Blame(ctx, rev, path)
}

// explainUnknown says why no line of a file has an owner, where that has a general cause.
func explainUnknown(ctx context.Context, c console.Console, source *project.Project, file project.File) {
	if file.LeftOut != "" {
		c.Say("%s counts nowhere (%s), so its lines have no owner.", oneLine(file.Path), file.LeftOut)
		return
	}
	known := func(r attribution.Range) bool { return r.Kind != attribution.Unknown }
	if !slices.ContainsFunc(file.Ranges, known) && !source.HasRecords(ctx) {
		hintToStart(c, source.Workspace, "This repository has no records yet.")
	}
}
