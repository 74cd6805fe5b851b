package assign

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// Most records that share a line with a draft are of its own past. A few lines
// show that, where a whole tally digests every line of every file that they name.

// isInHistory reports whether the draft had more of a record's lines already than it adds. It may miss that.
func (l *likeness) isInHistory(ctx context.Context, r *record.Record) bool {
	const mostAdded = 64
	d := l.draft
	if len(d.commit.Parents) != 1 || len(d.changes) == 0 {
		return false
	}
	var changed []record.File
	added := 0
	for _, entry := range r.Files {
		if l.isChanged(entry.Path) {
			changed = append(changed, entry)
		} else if !mentionsAny(entry, l.allAdded(ctx)) {
			continue
		}
		added += countAmong(entry, l.changeAt(ctx, l.heir(ctx, entry)).added)
		if added > mostAdded {
			return false
		}
	}
	before := 0
	for n := 0; n < len(changed) && before <= added; n++ {
		c := l.changeAt(ctx, l.heir(ctx, changed[n]))
		before += c.countBefore(changed[n], added+1-before)
	}
	return before > added
}

func (l *likeness) isChanged(path string) bool {
	_, changed := slices.BinarySearchFunc(l.draft.changes, path, func(c objects.Change, path string) int { return strings.Compare(c.Path, path) })
	return changed
}

// allAdded returns the lines that any file gains.
func (l *likeness) allAdded(ctx context.Context) map[lines.Digest]string {
	if l.addedAnywhere != nil {
		return l.addedAnywhere
	}
	d := l.draft
	l.addedAnywhere = map[lines.Digest]string{}
	var unread []objects.Change
	for _, c := range d.changes {
		if d.fileAt(c.Path) != nil {
			maps.Copy(l.addedAnywhere, l.changeAt(ctx, c.Path).added)
		} else if known, ok := d.differences[c]; ok {
			maps.Copy(l.addedAnywhere, addedLines(known.Old, known.New))
		} else {
			unread = append(unread, c)
		}
	}
	for _, read := range d.history.Objects.Differences(ctx, unread) {
		maps.Copy(l.addedAnywhere, addedLines(read.Old, read.New))
	}
	return l.addedAnywhere
}

func countAmong(entry record.File, added map[lines.Digest]string) int {
	count := 0
	for sum := range written(entry) {
		if _, ok := added[sum]; ok {
			count++
		}
	}
	return count
}

// countBefore counts lines of an entry that the file had already and still has, until it has found enough.
func (c *change) countBefore(entry record.File, enough int) int {
	if entry.Blob == c.blob || len(entry.Sums) == 0 {
		return 0
	}
	sought := map[lines.Digest]int{}
	for sum := range written(entry) {
		if _, added := c.added[sum]; !added {
			sought[sum]++
		}
	}
	count := 0
	for n := 0; n < len(c.new) && count < enough && len(sought) > 0; n++ {
		// They are mostly a little below where they were written.
		j := (entry.Sums[0].Start - 1 + n) % len(c.new)
		sum := c.digest(j)
		times, ok := sought[sum]
		if ok && !c.isStock(lastIndex(c.new, c.new[j])) {
			count += times
		}
		if ok {
			delete(sought, sum)
		}
	}
	return count
}

func lastIndex(text lines.Text, key string) int {
	j := len(text) - 1
	for text[j] != key {
		j--
	}
	return j
}
