// Package stats counts the lines of a range of commits by owner.
//
// [Collect] reads a range once. [History.Total] and [History.By] then add it
// up, in any grouping, without reading again.
package stats

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
)

// Source is the part of an [attribution.Repository] that [Collect] reads.
type Source interface {
	Walk(ctx context.Context, revs []string, visit func(attribution.Commit) error) error
	Surviving(ctx context.Context, rev string, paths []string, among func(commit string) bool) ([]attribution.Blame, error)
}

// History is what a range of commits did.
type History struct {
	// Commits are oldest first.
	Commits []Commit
	Rows    []Row
	// Blames holds each file of the tip that has lines of the range, with only those lines.
	Blames []attribution.Blame
	// LeftOut lists the changed files that count nowhere, by path.
	LeftOut []record.LeftOut
	// Generated holds the lines that each session wrote, committed or not.
	Generated map[string]int
	// Usage is for the caller to fill, by session, since commit records hold none.
	Usage map[string]Usage

	// work holds, by session, what its calls did in the range.
	work map[string][]rowWork
}

// Commit is one commit of the range.
type Commit struct {
	ID, Author, Email, Subject string
	Time                       time.Time
	Basis                      attribution.Basis
}

// Row counts one owner's lines in one file of one commit. Added and Removed
// go by the path in that commit, and Alive by the path at the tip.
type Row struct {
	// Commit is an index into the history's commits.
	Commit int
	Path   string
	// Owner names no call.
	Owner                 record.Owner
	Added, Removed, Alive int
	Unobserved
	// CostUSD is filled by [History.Charge].
	CostUSD float64
}

// Usage holds disjoint token counts, and their estimated cost.
type Usage struct {
	Input      int64   `json:"input_tokens"`
	Output     int64   `json:"output_tokens"`
	CacheRead  int64   `json:"cache_read_tokens"`
	CacheWrite int64   `json:"cache_write_tokens"`
	CostUSD    float64 `json:"cost_usd"`
	// Partial means that the cost leaves something out. Unpriced counts the tokens of models without a price, as far as that is known.
	Partial  bool  `json:"cost_is_partial"`
	Unpriced int64 `json:"unpriced_tokens"`
}

type rowKey struct {
	commit int
	path   string
	owner  record.Owner
}

type collector struct {
	History
	commits map[string]int
	rows    map[rowKey]int
	leftOut map[string]record.LeftOut
	paths   map[string]bool
}

// Collect reads the commits that revs select, as for git rev-list, and finds
// which of their lines are alive at tip. Progress, which may be nil, is told
// the number of commits read so far.
func Collect(ctx context.Context, source Source, revs []string, tip string, progress func(commits int)) (*History, error) {
	repository, isWhole := source.(*attribution.Repository)
	if !isWhole {
		return collect(ctx, source, revs, tip, progress)
	}
	path := repository.CachePath(ctx, revs, tip)
	if history, found := readCached(path); found {
		return history, nil
	}
	history, err := collect(ctx, source, revs, tip, progress)
	// What was missing may be fetched later, and a record may have come meanwhile.
	if err == nil && path != "" && len(repository.Warnings()) == 0 && path == repository.CachePath(ctx, revs, tip) {
		writeCached(path, history)
	}
	return history, err
}

func collect(ctx context.Context, source Source, revs []string, tip string, progress func(commits int)) (*History, error) {
	c := collector{
		History: History{Generated: map[string]int{}, Usage: map[string]Usage{}, work: map[string][]rowWork{}},
		commits: map[string]int{}, rows: map[rowKey]int{}, leftOut: map[string]record.LeftOut{}, paths: map[string]bool{},
	}
	err := source.Walk(ctx, revs, func(commit attribution.Commit) error {
		c.addCommit(commit)
		if progress != nil {
			progress(len(c.Commits))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.countDerivedAsGenerated()
	c.LeftOut = slices.SortedFunc(maps.Values(c.leftOut), func(a, b record.LeftOut) int { return cmp.Compare(a.Path, b.Path) })
	if len(c.paths) == 0 {
		return &c.History, nil
	}
	// A line can reach a file only through a commit that changes it, so no other file need be blamed.
	c.Blames, err = source.Surviving(ctx, tip, slices.Sorted(maps.Keys(c.paths)), func(commit string) bool {
		_, inRange := c.commits[commit]
		return inRange
	})
	if err != nil {
		return nil, err
	}
	for _, blame := range c.Blames {
		for _, r := range blame.Ranges {
			c.row(c.commits[r.Commit], blame.Path, r.Owner).Alive += r.End - r.Start + 1
		}
	}
	return &c.History, nil
}

func (c *collector) addCommit(commit attribution.Commit) {
	index := len(c.Commits)
	c.commits[commit.ID] = index
	c.Commits = append(c.Commits, Commit{commit.ID, commit.Author, commit.Email, commit.Subject, commit.Time, basisOf(commit)})
	for _, file := range commit.Record.Files {
		c.paths[file.Path] = true
		for _, span := range addedSpans(commit, file) {
			row := c.rowOfWork(commit, file.Path, span.Span)
			row.Added += span.Len()
			row.countBasis(commit, span)
		}
		for _, span := range file.Removed {
			c.rowOfWork(commit, file.Path, span).Removed += span.Len()
		}
	}
	for _, file := range commit.Record.LeftOut {
		c.leftOut[file.Path] = file
	}
	for session, counts := range commit.Record.Generated {
		c.Generated[session] = max(c.Generated[session], counts.Added)
	}
}

// countDerivedAsGenerated gives a lower bound for the sessions of commits that
// a server rewrote or that were imported, which do not say what was generated.
func (c *collector) countDerivedAsGenerated() {
	derived := map[string]int{}
	for _, row := range c.Rows {
		if session := row.Owner.Session; row.hasSession() && (c.Commits[row.Commit].Basis == attribution.Derived || row.Replayed+row.Imported > 0) {
			derived[session] += row.Added
			c.Generated[session] = max(c.Generated[session], derived[session])
		}
	}
}

// rowOfWork is the row of a span, whose call it notes.
func (c *collector) rowOfWork(commit attribution.Commit, path string, span record.Span) *Row {
	n := c.rowIndex(c.commits[commit.ID], path, span.Owner)
	if span.Kind == record.AI {
		work := attribution.Work{Commit: commit.ID, Time: commit.Record.Time, Path: path, Call: span.Call, Lines: span.Len()}
		c.work[span.Session] = append(c.work[span.Session], rowWork{work, n})
	}
	return &c.Rows[n]
}

func (c *collector) row(commit int, path string, owner record.Owner) *Row {
	n := c.rowIndex(commit, path, owner)
	return &c.Rows[n]
}

func (c *collector) rowIndex(commit int, path string, owner record.Owner) int {
	owner.Call = ""
	owner.Suspect.Call = ""
	key := rowKey{commit, path, owner}
	i, ok := c.rows[key]
	if !ok {
		i = len(c.Rows)
		c.rows[key] = len(c.Rows)
		c.Rows = append(c.Rows, Row{Commit: commit, Path: path, Owner: owner})
	}
	return i
}

func (r Row) hasSession() bool {
	return r.Owner.Kind == record.AI && r.Owner.Session != "" && r.Owner.Session != attribution.VouchedSession
}

// Sessions returns the sorted ids of the sessions that added or removed lines.
func (h *History) Sessions() []string {
	seen := map[string]bool{}
	for _, row := range h.Rows {
		if row.hasSession() {
			seen[row.Owner.Session] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}
