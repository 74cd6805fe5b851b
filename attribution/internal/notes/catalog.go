package notes

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/trace/trace/attribution/internal/checked"
	"github.com/trace/trace/attribution/internal/objects"
)

const (
	// catalogSlack is how many notes, of slackBytes in all, may be read anew on each run before the cached catalog is rewritten.
	catalogSlack = 8
	slackBytes   = 32 << 10
	batchSize    = 512
	// ClockSlack is how much newer than a commit, in seconds, a record of its lines may be.
	ClockSlack = 300
)

// catalog finds records by path or session without reading them all.
type catalog struct {
	Entries []catalogEntry // by time
	// These are worked out from the entries when that pays, and dropped when one is added.
	searches int
	byTag    map[string][]int
	stamps   []uint64
}

type catalogEntry struct {
	Commit string
	Time   int64
	// Sum is the checksum of the note.
	Sum uint64
	// Names holds the tag of each path and session.
	Names string
	// The others are filled in when the catalog is saved.
	// Divisible is set if the note is fit for [Store.Excerpt].
	Divisible bool
	// Parent is the commit's first parent, or "". With it, Unlisted holds the tags of the changed paths that Names lacks.
	Parent, Unlisted string
}

// tag is a short stand-in for a name. A clash only costs the reading of a record.
func tag(name string) string {
	return hex.EncodeToString(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE([]byte(name)))) + ","
}

const tagSize = 9

func (c *catalog) add(note *Note) {
	r := note.Record
	entry := catalogEntry{Commit: r.Commit, Time: r.Time}
	at, known := slices.BinarySearchFunc(c.Entries, entry, byTime)
	if known {
		return
	}
	var names strings.Builder
	for _, file := range r.Files {
		names.WriteString(tag(file.Path))
	}
	for _, session := range r.Sessions() {
		names.WriteString(tag("/" + session))
	}
	entry.Names = names.String()
	entry.Sum = checksum(note.Data)
	*c = catalog{Entries: slices.Insert(c.Entries, at, entry)}
}

func byTime(a, b catalogEntry) int {
	return cmp.Or(cmp.Compare(a.Time, b.Time), strings.Compare(a.Commit, b.Commit))
}

// OfPath returns the latest commits up to a time whose records hold a path, or any path for "".
func (s *Store) OfPath(ctx context.Context, path string, until int64, most int) []string {
	return s.index(ctx).naming(path, until, most)
}

// OfSession returns all commits whose records name a session, latest first.
func (s *Store) OfSession(ctx context.Context, session string) []string {
	return s.index(ctx).naming("/"+session, math.MaxInt64, math.MaxInt)
}

func (c *catalog) naming(name string, until int64, most int) []string {
	const searchesWorthAnIndex = 32
	var commits []string
	wanted := tag(name)
	end := c.countUntil(until)
	c.searches++
	if name != "" && c.searches > searchesWorthAnIndex {
		for _, n := range slices.Backward(c.tagged(wanted)) {
			if n < end && len(commits) < most {
				commits = append(commits, c.Entries[n].Commit)
			}
		}
		return commits
	}
	for n := end - 1; n >= 0 && len(commits) < most; n-- {
		if name == "" || strings.Contains(c.Entries[n].Names, wanted) {
			commits = append(commits, c.Entries[n].Commit)
		}
	}
	return commits
}

func (c *catalog) countUntil(until int64) int {
	return sort.Search(len(c.Entries), func(n int) bool { return c.Entries[n].Time > until })
}

// tagged returns the indexes of the entries that have a tag.
func (c *catalog) tagged(wanted string) []int {
	if c.byTag != nil {
		return c.byTag[wanted]
	}
	c.byTag = map[string][]int{}
	for n, entry := range c.Entries {
		for rest := entry.Names; len(rest) >= tagSize; rest = rest[tagSize:] {
			if list := c.byTag[rest[:tagSize]]; len(list) == 0 || list[len(list)-1] != n {
				c.byTag[rest[:tagSize]] = append(list, n)
			}
		}
	}
	return c.byTag[wanted]
}

// Stamp changes whenever a record up to a time comes, goes or changes.
func (s *Store) Stamp(ctx context.Context, until int64) string {
	const prime = 1099511628211
	c := s.index(ctx)
	if c.stamps == nil {
		c.stamps = make([]uint64, len(c.Entries)+1)
		for n, entry := range c.Entries {
			c.stamps[n+1] = (c.stamps[n] + entry.Sum + 1) * prime
		}
	}
	return strconv.FormatUint(c.stamps[c.countUntil(until)], 16)
}

// FirstOther returns the time of the oldest record that names a session besides these, or the end of time.
func (s *Store) FirstOther(ctx context.Context, sessions map[string]bool) int64 {
	isOther := func(session string) bool { return !sessions[session] }
	var commits []string
	for _, entry := range s.index(ctx).Entries {
		commits = append(commits, entry.Commit)
	}
	for some := range slices.Chunk(commits, batchSize) {
		s.Prefetch(ctx, some)
		for _, commit := range some {
			if note := s.Of(ctx, commit); note.Whole() && slices.ContainsFunc(note.Record.Sessions(), isOther) {
				return note.Record.Time
			}
		}
	}
	return math.MaxInt64
}

// Predates reports whether a commit is older than every record.
func (s *Store) Predates(ctx context.Context, commit *objects.Commit) bool {
	entries := s.index(ctx).Entries
	return len(entries) == 0 || commit.Committer.Time+ClockSlack < entries[0].Time
}

// index returns the catalog of all records, bringing the cached one up to date.
func (s *Store) index(ctx context.Context) *catalog {
	if s.catalog != nil {
		return s.catalog
	}
	saved := s.savedCatalog()
	found := &catalog{Entries: slices.Clone(saved.entries)}
	changes, err := s.objects.Diff(ctx, saved.tree, s.tree)
	if err != nil {
		found = &catalog{}
		changes, _ = s.objects.Diff(ctx, "", s.tree) // What is missing warns when it is needed.
	}
	stale := map[string]bool{}
	for _, change := range changes {
		if id := strings.ReplaceAll(change.Path, "/", ""); objects.IsID(id) {
			stale[id] = true
		}
	}
	found.Entries = slices.DeleteFunc(found.Entries, func(e catalogEntry) bool { return stale[e.Commit] })
	bytesRead := 0
	for commits := range slices.Chunk(slices.Sorted(maps.Keys(stale)), batchSize) {
		s.Prefetch(ctx, commits)
		for _, commit := range commits {
			if note := s.Of(ctx, commit); note.Whole() {
				found.add(note)
				bytesRead += len(note.Data)
			}
		}
	}
	worthSaving := len(stale) > catalogSlack || bytesRead > slackBytes
	if s.cacheFile != "" && worthSaving && s.objects.Err() == nil {
		s.save(ctx, found, stale)
	}
	// Notes that were added to this value are in no tree yet.
	for _, note := range s.read {
		if note.Whole() {
			found.add(note)
		}
	}
	s.catalog = found
	return found
}

// save completes the entries of the notes that have just been read, and writes the catalog. A failure only costs time.
func (s *Store) save(ctx context.Context, c *catalog, fresh map[string]bool) {
	for n := range c.Entries {
		if entry := &c.Entries[n]; fresh[entry.Commit] {
			note := s.Of(ctx, entry.Commit)
			entry.Divisible = isDivisible(note)
			s.link(ctx, entry, note.Record)
		}
	}
	if s.objects.Err() == nil && checked.Write(s.cacheFile, c.encode(s.tree)) {
		_ = os.Remove(filepath.Join(filepath.Dir(s.cacheFile), "catalog")) // Earlier releases kept it there.
	}
}
