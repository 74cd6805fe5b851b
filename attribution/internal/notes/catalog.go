package notes

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/files"
)

const (
	catalogFormat = "trace-catalog 1 "
	// catalogSlack is how many notes may be read anew on each run before the cached catalog is rewritten.
	catalogSlack = 8
	batchSize    = 512
	// ClockSlack is how much newer than a commit, in seconds, a record of its lines may be.
	ClockSlack = 300
)

// catalog finds records by path or session without reading them all.
type catalog struct {
	Entries []catalogEntry // by time
}

type catalogEntry struct {
	Commit string
	Time   int64
	// Names holds the tag of each path and session.
	Names string
}

// tag is a short stand-in for a name. A clash only costs the reading of a record.
func tag(name string) string { return fmt.Sprintf("%08x,", crc32.ChecksumIEEE([]byte(name))) }

func (c *catalog) add(r *record.Record) {
	var names strings.Builder
	for _, file := range r.Files {
		names.WriteString(tag(file.Path))
	}
	for _, session := range r.Sessions() {
		names.WriteString(tag("/" + session))
	}
	entry := catalogEntry{r.Commit, r.Time, names.String()}
	if at, known := slices.BinarySearchFunc(c.Entries, entry, byTime); !known {
		c.Entries = slices.Insert(c.Entries, at, entry)
	}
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
	var commits []string
	wanted := tag(name)
	for _, entry := range slices.Backward(c.Entries) {
		if len(commits) == most {
			break
		}
		if entry.Time <= until && (name == "" || strings.Contains(entry.Names, wanted)) {
			commits = append(commits, entry.Commit)
		}
	}
	return commits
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
	cachedTree, found := readCatalog(s.cacheFile)
	changes, err := s.objects.Diff(ctx, cachedTree, s.tree)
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
	for commits := range slices.Chunk(slices.Sorted(maps.Keys(stale)), batchSize) {
		s.Prefetch(ctx, commits)
		for _, commit := range commits {
			if note := s.Of(ctx, commit); note.Whole() {
				found.add(note.Record)
			}
		}
	}
	if s.cacheFile != "" && len(stale) > catalogSlack && s.objects.Err() == nil {
		_ = files.WriteAtomic(s.cacheFile, found.encode(s.tree), files.PrivateFile) // It only saves time.
	}
	// Notes that were added to this value are in no tree yet.
	for _, note := range s.read {
		if note.Whole() {
			found.add(note.Record)
		}
	}
	s.catalog = found
	return found
}

func (c *catalog) encode(tree string) []byte {
	data := []byte(catalogFormat + tree + "\n")
	for _, entry := range c.Entries {
		data = fmt.Appendf(data, "%s %d %s\n", entry.Commit, entry.Time, entry.Names)
	}
	return data
}

// readCatalog returns the notes tree that a cached catalog describes, or "" and an empty one.
func readCatalog(path string) (string, *catalog) {
	data, _ := os.ReadFile(path)
	head, rest, _ := strings.Cut(string(data), "\n")
	tree, ok := strings.CutPrefix(head, catalogFormat)
	c := &catalog{Entries: make([]catalogEntry, 0, strings.Count(rest, "\n")+catalogSlack)}
	for line := range strings.Lines(rest) {
		commit, line, _ := strings.Cut(line, " ")
		seconds, names, _ := strings.Cut(line, " ")
		when, err := strconv.ParseInt(seconds, 10, 64)
		ok = ok && err == nil
		c.Entries = append(c.Entries, catalogEntry{commit, when, strings.TrimSuffix(names, "\n")})
	}
	if !ok || !objects.IsID(tree) {
		return "", &catalog{}
	}
	return tree, c
}
