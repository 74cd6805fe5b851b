package derived

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/checked"
	"github.com/trace/trace/attribution/internal/folder"
)

// mostBlames is how many paths are kept.
const mostBlames = 256

// blames is a [blame.Cache] with a file for each path.
type blames struct {
	history blame.History
	dir     string
	// setting names the program, and all besides the records on which answers depend.
	setting string
	read    map[string]*storedBlame
}

type storedBlame struct {
	Setting string
	Traced  blame.Traced
	// Notes is the digest of the visited commits' own notes. Stamp stands for the other records that count.
	Notes [sha256.Size]byte
	Stamp string
}

// Blames returns the cache for one tracer of a history, or nil. Variant names anything else on which its answers depend.
func (c *Cache) Blames(history blame.History, variant string) blame.Cache {
	build, known := thisBuild()
	if !known {
		return nil
	}
	dir := filepath.Join(c.file.dir, "blames-1")
	return &blames{history: history, dir: dir, setting: build + c.file.variant + variant, read: map[string]*storedBlame{}}
}

func (b *blames) fileOf(path string) string {
	sum := sha256.Sum256([]byte(path))
	return filepath.Join(b.dir, fmt.Sprintf("%x", sum[:16]))
}

func (b *blames) Load(ctx context.Context, commit, path string) *blame.Traced {
	stored := b.read[path]
	if stored == nil {
		stored = &storedBlame{}
		if json.Unmarshal(checked.Read(b.fileOf(path)), stored) != nil {
			stored.Setting = ""
		}
		b.read[path] = stored
	}
	traced := &stored.Traced
	if stored.Setting != b.setting || traced.Commit != commit || stored.Notes != b.digest(ctx, traced) {
		return nil
	}
	if stored.Stamp != b.stamp(ctx, traced) {
		return nil
	}
	return traced
}

func (b *blames) Store(ctx context.Context, path string, traced *blame.Traced) {
	data, err := json.Marshal(storedBlame{Setting: b.setting, Traced: *traced, Notes: b.digest(ctx, traced), Stamp: b.stamp(ctx, traced)})
	if err == nil && checked.Write(b.fileOf(path), data) {
		folder.KeepLatest(b.dir, mostBlames)
	}
}

func (b *blames) stamp(ctx context.Context, traced *blame.Traced) string {
	if traced.Until == 0 {
		return ""
	}
	return b.history.Notes.Stamp(ctx, traced.Until)
}

func (b *blames) digest(ctx context.Context, traced *blame.Traced) [sha256.Size]byte {
	var names []byte
	for _, commit := range traced.Visited {
		if !b.history.Notes.Has(ctx, commit) {
			b.history.Records.Own(ctx, commit) // The journal may give it one.
		}
		names = fmt.Appendln(names, b.history.Notes.Version(ctx, commit))
	}
	return sha256.Sum256(names)
}
