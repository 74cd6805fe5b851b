package assign

import (
	"context"
	"slices"
	"sync"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// renameReach is how many commits back a rename is sought.
const renameReach = 512

// change is what a draft does to one path, in digests.
type change struct {
	old, new lines.Text
	blob     string
	// added has the significant lines that the file gains, each with its last place.
	added map[lines.Digest]int

	// These are made at their first use.
	stock      []bool
	inAnyStyle map[string]int
	digests    []lines.Digest
	// had has the lines of both versions, and is true for stock ones.
	had map[lines.Digest]bool
}

// changeAt reads a path that the draft has left out. It reads no file that the commit leaves alone.
func (l *likeness) changeAt(ctx context.Context, path string) *change {
	if known := l.changes[path]; known != nil {
		return known
	}
	d := l.draft
	store := d.history.Objects
	c := &change{}
	if f := d.fileAt(path); f != nil {
		c = &change{old: f.old, new: f.new, blob: f.New}
	} else if len(d.commit.Parents) > 0 {
		c.blob, _ = store.Blob(ctx, d.commit.Tree, path)
		if old := store.BlobAt(ctx, d.commit.Parents[0], path); old != c.blob {
			c.old, _ = store.Lines(ctx, old)
			c.new, _ = store.Lines(ctx, c.blob)
		}
	}
	c.added = addedLines(c.old, c.new)
	l.changes[path] = c
	return c
}

func addedLines(old, new lines.Text) map[lines.Digest]int {
	gained := lines.Gained(old, new)
	added := make(map[lines.Digest]int, len(gained))
	for _, j := range gained {
		if lines.Significant(new[j]) {
			added[lines.DigestOf(new[j])] = j
		}
	}
	return added
}

func (c *change) isStock(j int) bool {
	if c.stock == nil {
		c.stock = lines.Stock(c.new)
	}
	return c.stock[j]
}

// isOwn reports whether a new line is neither stock nor in the old version.
func (c *change) isOwn(j int) bool {
	if c.inAnyStyle == nil {
		c.inAnyStyle = lines.Counts(c.old)
	}
	return !c.isStock(j) && c.inAnyStyle[lines.Unstyled(c.new[j])] == 0
}

func (c *change) digest(j int) lines.Digest {
	if c.digests == nil {
		c.digests = make([]lines.Digest, len(c.new))
	}
	if c.digests[j] == (lines.Digest{}) {
		c.digests[j] = lines.DigestOf(c.new[j])
	}
	return c.digests[j]
}

// has reports whether either version has a line.
func (c *change) has(sum lines.Digest) bool {
	if c.had == nil {
		c.had = make(map[lines.Digest]bool, len(c.new))
		stock := lines.Stock(c.old)
		for _, i := range lines.Gained(c.new, c.old) {
			c.had[lines.DigestOf(c.old[i])] = stock[i]
		}
		for j := range c.new {
			c.had[c.digest(j)] = c.isStock(j)
		}
	}
	_, ok := c.had[sum]
	return ok
}

func fillers() lines.Text {
	return lines.Text{"", "{", "}", ")", "]", "};", ");", "];", "})", "});", "//", "#", "*", "/**", "*/", `"""`}
}

var fillerDigests = sync.OnceValue(func() (digests []lines.Digest) {
	for _, key := range fillers() {
		digests = append(digests, lines.DigestOf(key))
	}
	return digests
})

// isFiller knows the digests of the commonest blanks and brackets.
func isFiller(sum lines.Digest) bool { return slices.Contains(fillerDigests(), sum) }

// heir returns the path that a record's file has in the draft: its own, unless history has renamed it.
func (l *likeness) heir(ctx context.Context, entry record.File) string {
	if entry.Old == "" || entry.Blob == "" || l.changeAt(ctx, entry.Path).blob != "" {
		return entry.Path
	}
	if _, known := l.heirs[entry.Path]; !known {
		l.heirs[entry.Path] = renamedTo(ctx, l.draft.history.Objects, l.draft.commit, entry.Path)
	}
	return l.heirs[entry.Path]
}

// renamedTo follows a path that a commit lacks from the last ancestor that has it. It returns the path itself if it was not renamed.
func renamedTo(ctx context.Context, store *objects.Store, tip *objects.Commit, path string) string {
	since := []*objects.Commit{tip}
	for blob := ""; blob == ""; {
		parents := since[len(since)-1].Parents
		if len(parents) == 0 || len(since) > renameReach {
			return path
		}
		parent, err := store.Commit(ctx, parents[0])
		if err != nil {
			return path
		}
		since = append(since, parent)
		blob, _ = store.Blob(ctx, parent.Tree, path)
	}
	for n := len(since) - 1; n > 0; n-- {
		if blob, _ := store.Blob(ctx, since[n-1].Tree, path); blob != "" {
			continue
		}
		next := newName(ctx, store, since[n].Tree, since[n-1].Tree, path)
		if next == "" {
			break
		}
		path = next
	}
	return path
}

// newName returns the file that continues one which a commit deletes, or "".
func newName(ctx context.Context, store *objects.Store, oldTree, newTree, path string) string {
	changes, _ := store.Diff(ctx, oldTree, newTree) // What is missing explains nothing.
	changes = slices.DeleteFunc(changes, func(c objects.Change) bool { return c.Old != "" && c.Path != path })
	for n, carried := range lines.Carry(pairsOf(ctx, store, changes)) {
		if carried.Base != n {
			return changes[n].Path
		}
	}
	return ""
}
