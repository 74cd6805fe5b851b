package attribution

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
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

// naming returns the latest commits up to a time whose records hold a name, or any name for "".
func (c *catalog) naming(name string, until int64, most int) []string {
	var commits []string
	wanted := tag(name)
	for _, entry := range slices.Backward(c.Entries) {
		if entry.Time <= until && (name == "" || strings.Contains(entry.Names, wanted)) {
			commits = append(commits, entry.Commit)
			if len(commits) == most {
				break
			}
		}
	}
	return commits
}

// predates reports whether a commit of that time is older than every record.
func (c *catalog) predates(when int64) bool {
	return len(c.Entries) == 0 || when+clockSlack < c.Entries[0].Time
}

// index returns the catalog of all records, bringing the cached one up to date.
func (n *notes) index(ctx context.Context) *catalog {
	if n.catalog != nil {
		return n.catalog
	}
	n.open(ctx)
	cache := ""
	if c := n.repo.clone; c != nil && !c.sealed && c.hasState() {
		cache = c.path("catalog")
	}
	tree, found := readCatalog(cache)
	changes, err := n.repo.store.Diff(ctx, tree, n.tree)
	if err != nil {
		found = &catalog{}
		changes, _ = n.repo.store.Diff(ctx, "", n.tree) // What is missing warns when it is needed.
	}
	stale := map[string]bool{}
	for _, change := range changes {
		if id := strings.ReplaceAll(change.Path, "/", ""); objects.IsID(id) {
			stale[id] = true
		}
	}
	found.Entries = slices.DeleteFunc(found.Entries, func(e catalogEntry) bool { return stale[e.Commit] })
	for commits := range slices.Chunk(slices.Sorted(maps.Keys(stale)), 512) {
		n.prefetch(ctx, commits)
		for _, commit := range commits {
			if read := n.of(ctx, commit); read != nil && read.record != nil {
				found.add(read.record)
			}
		}
	}
	if cache != "" && len(stale) > catalogSlack && ctx.Err() == nil {
		_ = files.WriteAtomic(cache, found.encode(n.tree), files.PrivateFile) // It only saves time.
	}
	for _, read := range n.read {
		if read != nil && read.record != nil {
			found.add(read.record)
		}
	}
	n.catalog = found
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
