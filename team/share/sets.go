package share

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/evidence"
	"github.com/trace/trace/tracecore/workspace"
)

// Sets returns the commit of each fetched evidence set, by session.
func Sets(ctx context.Context, w workspace.Workspace) (map[string]string, error) {
	refs, err := listRefs(ctx, w.Git(), evidencePrefix, mirrorPrefix+"*/evidence/*")
	sets := map[string]string{}
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		if id, err := url.PathUnescape(path.Base(ref)); err == nil {
			sets[id] = refs[ref]
		}
	}
	return sets, err
}

// checkNewSets names the sets that a fetch brought and that do not open. Their refs stay, so that trace verify sees the damage.
func checkNewSets(ctx context.Context, w workspace.Workspace, remote string, earlier map[string]string) (refused []string, err error) {
	prefix := mirror(remote, evidencePrefix)
	refs, err := listRefs(ctx, w.Git(), prefix)
	repo := attribution.Open(w)
	defer repo.Close()
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		if refs[ref] == earlier[ref] {
			continue
		}
		if _, err := OpenSet(ctx, repo, refs[ref]); err != nil {
			refused = append(refused, fmt.Sprintf("%.200q: %v", evidencePrefix+strings.TrimPrefix(ref, prefix), err))
		}
	}
	return refused, err
}

// OpenSet opens a fetched set in memory, so that no name in it can reach the disk.
func OpenSet(ctx context.Context, repo *attribution.Repository, commit string) (*evidence.Set, error) {
	return evidence.Open(&commitFS{
		read:  func(name string) ([]byte, error) { return repo.Content(ctx, commit, name) },
		files: fstest.MapFS{"materials": {Mode: fs.ModeDir}},
	})
}

// commitFS reads a commit's files as they are asked for.
type commitFS struct {
	read  func(name string) ([]byte, error)
	files fstest.MapFS
	size  int
}

func (c *commitFS) Open(name string) (fs.File, error) {
	if c.files[name] == nil && name != "." {
		content, err := c.read(name)
		if err != nil {
			return nil, err
		}
		c.size += len(content)
		if c.size > maxSetSize {
			return nil, fmt.Errorf("%s: the set is larger than %d MiB", name, maxSetSize>>20)
		}
		c.files[name] = &fstest.MapFile{Data: content}
	}
	return c.files.Open(name)
}
