package backfill

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

// checkouts knows the folders in which this repository is or was checked out.
type checkouts struct {
	ws    workspace.Workspace
	roots map[string]bool
	// ours tells for each other clone that was asked about whether it is one of this repository.
	ours     map[string]bool
	resolved map[string]string
}

func newCheckouts(ctx context.Context, ws workspace.Workspace) *checkouts {
	c := &checkouts{ws: ws, roots: map[string]bool{}, ours: map[string]bool{ws.CommonDir: true}, resolved: map[string]string{}}
	c.roots[files.Resolve(ws.Root)] = true
	list, _ := ws.Git().Line(ctx, "worktree", "list", "--porcelain")
	for line := range strings.Lines(list) {
		if root, ok := strings.CutPrefix(strings.TrimSpace(line), "worktree "); ok {
			c.roots[files.Resolve(root)] = true
		}
	}
	return c
}

// place is a file of a checkout.
type place struct{ root, path string }

// places lists each way to split an absolute path, the longest root first.
func (c *checkouts) places(file string) []place {
	dir := filepath.Dir(file)
	if _, known := c.resolved[dir]; !known {
		c.resolved[dir] = files.Resolve(dir)
	}
	var all []place
	path := filepath.Base(file)
	for root := c.resolved[dir]; root != filepath.Dir(root); root = filepath.Dir(root) {
		all = append(all, place{root, path})
		path = filepath.Base(root) + "/" + path
	}
	return all
}

// find returns the place of a file in a known checkout. A path that history has comes before a longer root.
func (c *checkouts) find(file string, h history) (place, bool) {
	known := slices.DeleteFunc(c.places(file), func(p place) bool { return !c.roots[p.root] })
	if len(known) == 0 {
		return place{}, false
	}
	return known[max(0, slices.IndexFunc(known, func(p place) bool { return h.paths[p.path] != nil }))], true
}

// holds reports whether a folder is in a known checkout, and not in another repository inside that.
func (c *checkouts) holds(ctx context.Context, dir string) bool {
	if !filepath.IsAbs(dir) {
		return false
	}
	found, known := c.find(filepath.Join(dir, "file"), history{})
	inner, err := git.Find(dir)
	nested := err == nil && len(inner.Root) > len(found.root)
	return known && (!nested || c.isOurs(ctx, inner))
}

// isOurs reports whether another clone starts from a commit that this one has.
func (c *checkouts) isOurs(ctx context.Context, other git.Checkout) bool {
	ours, known := c.ours[other.CommonDir]
	if known {
		return ours
	}
	runner := git.Runner{Dir: other.Root, Env: git.Detached(c.ws.Env)}
	first, _ := runner.Line(ctx, "rev-list", "--max-parents=0", "HEAD", "--")
	for id := range strings.FieldsSeq(first) {
		_, err := c.ws.Git().With("GIT_NO_LAZY_FETCH=1").Line(ctx, "cat-file", "-e", id)
		ours = ours || err == nil
	}
	c.ours[other.CommonDir] = ours
	return ours
}

// discover adds the checkouts that some edits give away: other clones, and folders that are gone.
func (p *replayer) discover(ctx context.Context, edits []edit) error {
	for _, e := range edits {
		if found, known := p.folders.find(e.file, p.history); known && p.history.paths[found.path] != nil {
			continue
		}
		for _, candidate := range slices.Backward(p.folders.places(e.file)) {
			if p.history.paths[candidate.path] == nil {
				continue
			}
			proven, err := p.isCheckout(ctx, candidate, e)
			if err != nil {
				return err
			}
			if proven {
				p.folders.roots[candidate.root] = true
				break
			}
		}
	}
	return nil
}

func (p *replayer) isCheckout(ctx context.Context, candidate place, e edit) (bool, error) {
	if checkout, err := git.Find(candidate.root); err == nil {
		if files.Resolve(checkout.Root) == candidate.root {
			return p.folders.isOurs(ctx, checkout), nil
		}
		// A folder that still lies inside a checkout is none of its own.
		if _, err := os.Stat(candidate.root); err == nil {
			return false, nil
		}
	}
	c, err := p.spool.get(e)
	if err != nil {
		return false, err
	}
	blobs := p.history.nearest(candidate.path, e.at)
	return slices.ContainsFunc(blobs, func(blob string) bool { return c.showsFile(p.text(ctx, blob)) }), nil
}

// showsFile reports whether a change proves that its file was, before or after it, the same as another.
func (c change) showsFile(other text) bool {
	if countSignificant(other.keys) < lines.MinMove {
		return false
	}
	for _, whole := range []*string{c.Original, c.Content} {
		if whole != nil && slices.Equal(lines.Split([]byte(*whole)), other.keys) {
			return true
		}
	}
	if c.Original != nil {
		after, applies := c.apply(*c.Original)
		return applies && slices.Equal(lines.Split([]byte(after)), other.keys)
	}
	// Without the whole file, the old lines at their very numbers must do, or a patch that finds all its context.
	if len(c.Hunks) > 0 {
		return c.fits(other.keys) && countSignificant(c.hunkSide('-')) >= lines.MinMove
	}
	_, applies := c.apply(other.raw)
	return applies && c.Content == nil && countSignificant(c.inputSide(false)) >= lines.MinMove
}
