package assign

import (
	"context"
	"slices"
	"sync"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// change is what a draft does to one path, in digests.
type change struct {
	old, new lines.Text
	blob     string
	// added has the keys of the significant lines that the file gains.
	added map[lines.Digest]string

	// These are made at their first use.
	stock      []bool
	lastPlaces map[string]int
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
		c = &change{old: f.old, new: f.new, blob: f.New, added: addedLines(f.differing())}
	} else if len(d.commit.Parents) > 0 {
		c.blob, _ = store.Blob(ctx, d.commit.Tree, path)
		if old := l.oldBlob(ctx, path, c.blob); old != c.blob {
			c.old, _ = store.LinesAt(ctx, path, old)
			c.new, _ = store.LinesAt(ctx, path, c.blob)
			c.added = addedLines(c.old, c.new)
		}
	}
	l.changes[path] = c
	return c
}

// oldBlob returns the first parent's version of a file. The list of changes tells most, but not for a merge or a working tree.
func (l *likeness) oldBlob(ctx context.Context, path, blob string) string {
	d := l.draft
	if len(d.commit.Parents) == 1 && len(d.changes) > 0 && !l.isChanged(path) {
		return blob
	}
	return d.history.Objects.BlobAt(ctx, d.commit.Parents[0], path)
}

// differing returns both versions without the lines that stay as they are.
func (f *file) differing() (old, new lines.Text) {
	stays := make([]bool, len(f.old))
	for j, key := range f.new {
		if i := f.origins[j].Line; i >= 0 && i < len(f.old) && !stays[i] && f.old[i] == key {
			stays[i] = true
		} else {
			new = append(new, key)
		}
	}
	for i, key := range f.old {
		if !stays[i] {
			old = append(old, key)
		}
	}
	return old, new
}

func addedLines(old, new lines.Text) map[lines.Digest]string {
	gained := lines.Gained(old, new)
	added := make(map[lines.Digest]string, len(gained))
	for _, j := range gained {
		if lines.Significant(new[j]) {
			added[lines.DigestOf(new[j])] = new[j]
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
func (c *change) isOwn(key string) bool {
	if c.inAnyStyle == nil {
		c.inAnyStyle = lines.Counts(c.old)
		c.lastPlaces = make(map[string]int, len(c.new))
		for j, key := range c.new {
			c.lastPlaces[key] = j
		}
	}
	return !c.isStock(c.lastPlaces[key]) && c.inAnyStyle[lines.Unstyled(key)] == 0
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
	d := l.draft
	if entry.Old == "" || entry.Blob == "" || d.holds(ctx, entry.Path) {
		return entry.Path
	}
	return d.history.Objects.RenamedTo(ctx, d.commit, entry.Path)
}

func (d *Draft) holds(ctx context.Context, path string) bool {
	if f := d.fileAt(path); f != nil {
		return f.New != ""
	}
	return len(d.commit.Parents) > 0 && d.history.Objects.Holds(ctx, d.commit, path)
}
