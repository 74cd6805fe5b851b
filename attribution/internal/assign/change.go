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
	// added has the significant lines that the file gains. One is true if it is neither stock nor in the old version.
	added map[string]bool
	// had has the lines of both versions, and is true for stock ones. It is made at its first use.
	had map[string]bool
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
	c.findAdded()
	l.changes[path] = c
	return c
}

func (c *change) findAdded() {
	left := make(map[string]int, len(c.old))
	for _, key := range c.old {
		left[key]++
	}
	inAnyStyle := lines.Counts(c.old)
	stock := lines.Stock(c.new)
	c.added = map[string]bool{}
	for j, key := range c.new {
		switch {
		case left[key] > 0:
			left[key]--
		case lines.Significant(key):
			c.added[lines.Sum(key)] = !stock[j] && inAnyStyle[lines.Unstyled(key)] == 0
		}
	}
}

// has reports whether either version has a line.
func (c *change) has(sum string) bool {
	if c.had == nil {
		c.had = map[string]bool{}
		for _, text := range []lines.Text{c.old, c.new} {
			for i, isStock := range lines.Stock(text) {
				c.had[lines.Sum(text[i])] = isStock
			}
		}
	}
	_, ok := c.had[sum]
	return ok
}

func fillers() lines.Text {
	return lines.Text{"", "{", "}", ")", "]", "};", ");", "];", "})", "});", "//", "#", "*", "/**", "*/", `"""`}
}

var fillerSums = sync.OnceValue(func() lines.Text { return fillers().Sums() })

// isFiller knows the digests of the commonest blanks and brackets.
func isFiller(sum string) bool { return slices.Contains(fillerSums(), sum) }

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
