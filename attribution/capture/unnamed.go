package capture

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution/capture/internal/worktree"
	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/tracecore/journal"
)

// minCopyLines is the length from which a file that equals another is taken for its copy.
const minCopyLines = 3

// addUnnamed compares the working tree with the snapshot.
func (c *comparison) addUnnamed() {
	s := c.call.site
	state := c.call.Shell
	before, ok := c.candidates()
	if !ok {
		return
	}
	for _, t := range c.call.Targets {
		delete(before, t.Path)
	}
	var paths []string
	for _, path := range slices.Sorted(maps.Keys(before)) {
		old, wasDirty := state.Dirty[path]
		if s.records(path) && (!wasDirty || !c.untouched(path, old)) {
			paths = append(paths, path)
		}
	}
	c.compared = paths
	tracked := map[string]bool{}
	for _, path := range paths {
		tracked[path] = !c.untracked[path]
	}
	spent := budget{call: c.call}
	var fresh []int
	for _, path := range likeliestFirst(paths, tracked) {
		now := spent.read(path, opencall.Stat(s.Root, path).Size, tracked[path])
		if now.name == before[path] && now.readable() {
			continue
		}
		t := opencall.Target{Change: journal.Change{Path: path, Before: before[path], Claim: state.Rest}}
		switch {
		case now.name == "" && state.Sweeps:
			t.Claim = journal.ClaimAll
		case c.restored[path]:
			t.Claim = journal.ClaimNone
		}
		count := len(c.changes)
		c.add(t, now)
		if len(c.changes) > count && t.Before == "" && now.text != "" {
			fresh = append(fresh, count)
		}
	}
	if len(fresh) > 0 {
		c.findOrigins(fresh)
	}
}

// untouched goes by size and time, unless the file was written too shortly before the snapshot for them to tell.
func (c *comparison) untouched(path string, old opencall.File) bool {
	now := opencall.Stat(c.call.Root, path)
	settled := old.Content == journal.Unread || time.Unix(0, old.Modified).Before(c.call.Opened.Add(-2*time.Second))
	return settled && now.Size == old.Size && now.Modified == old.Modified
}

// candidates returns the files that the call may have written, with their
// content before it. A file that equals HEAD now, and that no commit of the
// call changed, was put there by git.
func (c *comparison) candidates() (map[string]journal.Content, bool) {
	s := c.call.site
	state := c.call.Shell
	head, dirty, err := worktree.Status(c.ctx, s.Git())
	if !c.ok(err) || !c.travel(head) {
		return nil, false
	}
	before := map[string]journal.Content{}
	c.untracked = map[string]bool{}
	c.restored = map[string]bool{}
	for _, entry := range dirty {
		before[entry.Path] = blobContent(entry.Blob)
		c.untracked[entry.Path] = entry.Untracked
	}
	committed := map[string]bool{}
	if len(c.journey.Own) > 0 {
		committed, err = worktree.Touched(c.ctx, s.Git(), c.journey.Own)
		if !c.ok(err) {
			return nil, false
		}
	}
	if head != state.Head && head != "" {
		between, err := worktree.Changed(c.ctx, s.Git(), state.Head, head)
		if !c.ok(err) {
			return nil, false
		}
		for _, entry := range between {
			committed[entry.Path] = committed[entry.Path] || c.folds()
			if _, isDirty := before[entry.Path]; isDirty || committed[entry.Path] {
				before[entry.Path] = blobContent(entry.Blob)
			}
		}
	}
	for path, old := range state.Dirty {
		_, stillDirty := before[path]
		exists := opencall.Stat(s.Root, path) != (opencall.File{})
		c.restored[path] = exists && !stillDirty && !committed[path]
		before[path] = old.Content
	}
	return before, true
}

// folds reports whether the commits that HEAD gained may hold what the call wrote, whatever the reflog says.
func (c *comparison) folds() bool {
	return c.call.Shell.Folds && c.call.Shell.Rest == journal.ClaimTraced
}

func (c *comparison) travel(head string) bool {
	journey, err := worktree.Travel(c.ctx, c.call.site.Git(), c.call.Shell.Head, head)
	if c.folds() {
		journey.Brought = nil
	}
	c.journey = &journey
	return c.ok(err)
}

// findOrigins turns the new files that equal another file of before the call into copies or moves.
func (c *comparison) findOrigins(fresh []int) {
	s := c.call.site
	state := c.call.Shell
	origins := map[journal.Content]string{}
	for _, path := range slices.Sorted(maps.Keys(state.Dirty)) {
		origins[state.Dirty[path].Content] = path
	}
	changed := map[string]bool{}
	deleted := map[string]int{}
	for i, t := range c.changes {
		changed[t.Path] = true
		if t.From == "" {
			origins[t.Before] = t.Path
		}
		if t.After == "" {
			deleted[t.Path] = i
		}
	}
	blobs := map[int]string{}
	long := map[int]bool{}
	wanted := map[string]bool{}
	for _, i := range fresh {
		text := s.load(c.changes[i].After).text
		blobs[i] = blobID(text, len(state.Head))
		long[i] = strings.Count(text, "\n") >= minCopyLines
		if long[i] {
			wanted[blobs[i]] = true
		}
	}
	// Listing a large index costs a third of a status, and most new files are no copies.
	if len(wanted) > 0 && worktree.HoldsAny(c.ctx, s.Git(), slices.Collect(maps.Keys(wanted))) {
		c.ok(worktree.Indexed(c.ctx, s.Git(), func(blob, path []byte) {
			if wanted[string(blob)] && !changed[string(path)] && origins[journal.GitBlob(string(blob))] == "" {
				origins[journal.GitBlob(string(blob))] = string(path)
			}
		}))
	}
	for _, i := range fresh {
		t := &c.changes[i]
		for _, name := range []journal.Content{journal.GitBlob(blobs[i]), t.After} {
			gone, moved := deleted[origins[name]]
			if origins[name] != "" && (moved || long[i]) {
				t.From = origins[name]
				t.Before = name
				t.Claim = journal.ClaimNone
			}
			if moved {
				c.changes[gone].Claim = journal.ClaimNone
			}
		}
	}
}

// blobID returns git's name for a text, in a repository whose ids have the given length.
func blobID(text string, length int) string {
	hash := sha1.New()
	if length == 2*sha256.Size {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00%s", len(text), text)
	return hex.EncodeToString(hash.Sum(nil))
}

// brought lists the commits from which git may have put lines into the working tree during the call.
func (c *comparison) brought() []string {
	s := c.call.site
	state := c.call.Shell
	revs := slices.Concat([]string{"HEAD"}, worktree.Underway(s.Checkout))
	for i, rev := range state.Revs {
		// Names that count from HEAD or the newest stash meant something only before the call.
		if i >= len(state.Brought) || state.Brought[i] == "" || (!strings.HasPrefix(rev, "HEAD") && !strings.HasPrefix(rev, "stash")) {
			revs = append(revs, rev)
		}
	}
	if len(state.Stashes) > 0 {
		left := worktree.Stashes(c.ctx, s.Checkout, s.Git())
		for _, id := range state.Stashes {
			if !slices.Contains(left, id) {
				revs = append(revs, id, id+"^3")
			}
		}
	}
	ids, err := worktree.Resolve(c.ctx, s.Git(), revs)
	c.ok(err)
	if c.journey == nil {
		c.travel(ids[0])
	}
	commits := slices.DeleteFunc(ids[1:], func(id string) bool { return slices.Contains(c.journey.Made, id) })
	commits = slices.Concat(commits, state.Brought, c.journey.Brought)
	slices.Sort(commits)
	return slices.DeleteFunc(slices.Compact(commits), func(id string) bool { return id == "" })
}
