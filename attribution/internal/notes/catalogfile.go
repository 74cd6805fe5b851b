package notes

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/trace/trace/attribution/internal/checked"
	"github.com/trace/trace/attribution/internal/objects"
)

// CatalogName is the name of the file that keeps the catalog between runs.
const CatalogName = "catalog-3"

// encode writes the notes tree that the catalog describes, and then a line for each entry.
func (c *catalog) encode(tree string) []byte {
	data := []byte(tree + "\n")
	for _, e := range c.Entries {
		data = fmt.Appendf(data, "%s %d %x %t %s %s %s\n", e.Commit, e.Time, e.Sum, e.Divisible, e.Names, e.Parent, e.Unlisted)
	}
	return data
}

// savedCatalog is the catalog as its file has it, which may be out of date.
type savedCatalog struct {
	// tree is the notes tree that it describes, or "" if there is no file to be used.
	tree    string
	entries []catalogEntry
	// byCommit is made at its first use.
	byCommit map[string]*catalogEntry
}

func (s *Store) savedCatalog() *savedCatalog {
	if s.saved == nil {
		s.saved = readCatalog(s.cacheFile)
	}
	return s.saved
}

func readCatalog(path string) *savedCatalog {
	tree, rest, _ := strings.Cut(string(checked.Read(path)), "\n")
	if !objects.IsID(tree) {
		return &savedCatalog{}
	}
	saved := &savedCatalog{tree: tree, entries: make([]catalogEntry, 0, strings.Count(rest, "\n"))}
	for line := range strings.Lines(rest) {
		entry, ok := parseEntry(line)
		if !ok {
			return &savedCatalog{}
		}
		saved.entries = append(saved.entries, entry)
	}
	return saved
}

func parseEntry(line string) (catalogEntry, bool) {
	next := func() (field string) {
		field, line, _ = strings.Cut(line, " ")
		return field
	}
	var e catalogEntry
	var timeErr, sumErr error
	var whole bool
	e.Commit = next()
	e.Time, timeErr = strconv.ParseInt(next(), 10, 64)
	e.Sum, sumErr = strconv.ParseUint(next(), 16, 64)
	e.Divisible = next() == "true"
	e.Names = next()
	e.Parent = next()
	e.Unlisted, whole = strings.CutSuffix(line, "\n")
	return e, whole && timeErr == nil && sumErr == nil
}

// entry returns the entry of a commit, or nil.
func (c *savedCatalog) entry(commit string) *catalogEntry {
	if c.byCommit == nil {
		c.byCommit = make(map[string]*catalogEntry, len(c.entries))
		for n := range c.entries {
			c.byCommit[c.entries[n].Commit] = &c.entries[n]
		}
	}
	return c.byCommit[commit]
}
