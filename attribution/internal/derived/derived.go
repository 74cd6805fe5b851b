// Package derived keeps between runs the records that were worked out for commits with none of their own.
//
// The cache is safe to delete. An entry holds only for the program that made
// it, and while the records that are old enough to concern its commit stay as they were.
package derived

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// Cache stands before the resolver of a store of notes.
type Cache struct {
	history blame.History
	file    file
	used    map[string]*blame.Resolved
}

// Open returns the cache in a folder, for a history whose Records is the resolver.
// Variant names anything else on which the resolver's answers depend.
func Open(history blame.History, dir, variant string) *Cache {
	return &Cache{history: history, file: file{dir: dir, variant: variant}, used: map[string]*blame.Resolved{}}
}

// Best is the resolver's.
func (c *Cache) Best(ctx context.Context, commit *objects.Commit, path string) (*blame.Resolved, error) {
	if c.history.Notes.Has(ctx, commit.ID) {
		return c.history.Records.Best(ctx, commit, path)
	}
	whole := commit.ID + " " + c.history.Notes.Stamp(ctx, commit.Committer.Time+notes.ClockSlack) + " "
	for _, key := range []string{whole, whole + path} {
		if known := c.find(key); known != nil {
			return known, nil
		}
	}
	lacked := c.history.Objects.Lacked()
	resolved, err := c.history.Records.Best(ctx, commit, path)
	if err != nil || len(resolved.Missing) > 0 || ctx.Err() != nil || c.history.Objects.Err() != nil {
		return resolved, err
	}
	key := whole
	if resolved.Partial {
		key += path
	}
	c.used[key] = resolved
	if c.history.Objects.Lacked() > lacked {
		return resolved, nil // A fetch of the squashed branch may tell more.
	}
	if data, err := resolved.Record.Encode(); err == nil {
		c.file.add(key, append([]byte(resolved.Basis+" "), data...))
	}
	return resolved, nil
}

func (c *Cache) find(key string) *blame.Resolved {
	if known := c.used[key]; known != nil {
		return known
	}
	basis, data, found := bytes.Cut(c.file.get(key), []byte(" "))
	if !found {
		return nil
	}
	parsed, err := record.Parse(data)
	if err != nil {
		return nil
	}
	c.used[key] = &blame.Resolved{Record: &parsed, Basis: blame.Basis(basis)}
	return c.used[key]
}

// Save stores what is new. A failure only costs time.
func (c *Cache) Save() { c.file.flush() }

// PathFor names a file beside the cache for this program's answer to a question, or gives "".
func (c *Cache) PathFor(question string) string {
	build, known := thisBuild()
	if !known {
		return ""
	}
	sum := sha256.Sum256([]byte(build + c.file.variant + question))
	return filepath.Join(c.file.dir, "answers", fmt.Sprintf("%x", sum[:16]))
}
