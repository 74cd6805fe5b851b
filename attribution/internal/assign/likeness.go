package assign

import (
	"context"
	"math"
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// mostJudged bounds the records that one commit is compared with.
const mostJudged = 1024

// likeness tells which recorded commits a draft is a squash or a rebase of.
// Equal lines prove nothing: the draft must hold most of what a commit left.
type likeness struct {
	draft    *Draft
	depth    int
	changes  map[string]*change
	tallies  map[string]*tally
	recorded map[string][]recordedFile
	// These are made at their first use.
	addedAnywhere map[lines.Digest]string
	lacked        []recordedFile
	knowsLacked   bool
}

// tally sorts the significant lines that a record wrote by what the draft does with them.
type tally struct {
	// own and stock are the lines that the draft adds too.
	own, stock int
	// before are those that it has already, and missing those that it lacks though no later commit took them away.
	before, missing int
}

// held reports whether the draft holds most of the lines, and they say something.
func (t tally) held() bool {
	enough := t.own > 1 || (t.own == 1 && t.missing == 0)
	return enough && t.own > t.missing && t.own >= t.before
}

// fits reports whether nothing speaks against the record, which may be because it wrote little or nothing.
func (t tally) fits() bool { return t.held() || (t.missing == 0 && t.before <= t.own+t.stock) }

func (t *tally) add(other tally) {
	t.own += other.own
	t.stock += other.stock
	t.before += other.before
	t.missing += other.missing
}

// judge compares a whole record with the draft.
func (l *likeness) judge(ctx context.Context, r *record.Record) tally {
	if known := l.tallies[r.Commit]; known != nil {
		return *known
	}
	// A change that was undone and made again leads back to its own record.
	total := &tally{missing: 1}
	if len(l.tallies) >= mostJudged {
		return *total
	}
	l.tallies[r.Commit] = total
	if l.isInHistory(ctx, r) {
		return *total
	}
	var sum tally
	each := make([]tally, len(r.Files))
	for n, entry := range r.Files {
		each[n] = l.count(ctx, entry)
		sum.add(each[n])
	}
	inHistory := sum.before > sum.own+sum.stock
	for n, entry := range r.Files {
		if each[n].missing == 0 || inHistory {
			continue
		}
		excused := min(each[n].missing, l.takenAway(ctx, entry, l.depth))
		sum.missing -= excused
		if sum.own == 0 && excused < each[n].missing {
			break
		}
	}
	*total = sum
	return sum
}

// count compares one file of a record with the draft.
func (l *likeness) count(ctx context.Context, entry record.File) tally {
	var t tally
	c := l.changeAt(ctx, l.heir(ctx, entry))
	for sum := range written(entry) {
		key, added := c.added[sum]
		switch {
		case added && c.isOwn(key):
			t.own++
		case added:
			t.stock++
		case entry.Blob == c.blob:
		case !c.has(sum):
			t.missing++
		case !c.had[sum]:
			t.before++
		}
	}
	return t
}

// takenAway returns how many of a version's lines later commits, which the draft holds as well, may have replaced.
func (l *likeness) takenAway(ctx context.Context, entry record.File, reach int) int {
	if reach == 0 || entry.Blob == "" {
		return 0
	}
	for _, later := range l.versionsOf(ctx, entry.Path) {
		next := later.entry
		if next.Old != entry.Blob {
			continue
		}
		verdict := l.judge(ctx, later.record)
		if verdict.held() {
			return math.MaxInt32
		}
		if verdict.fits() {
			return min(math.MaxInt32, countLines(next.Removed)+l.takenAway(ctx, *next, reach-1))
		}
	}
	return 0
}

func countLines(spans []record.Span) int {
	count := 0
	for _, span := range spans {
		count += span.Len()
	}
	return count
}

// touches reports whether the draft adds any line that a record wrote, at whatever path. It reads nothing.
func (l *likeness) touches(ctx context.Context, entry record.File, f *file) bool {
	added := l.changeAt(ctx, f.Path).added
	return mentionsAny(entry, added) && countAmong(entry, added) > 0
}

// mentionsAny is a quick first test, which also counts neighbours.
func mentionsAny(entry record.File, sums map[lines.Digest]string) bool {
	for _, run := range entry.Sums {
		for data := run.Data; len(sums) > 0 && len(data) > 0; data = data[lines.SumSize:] {
			if _, ok := sums[lines.Digest(data)]; ok {
				return true
			}
		}
	}
	return false
}

// written yields the digests of the significant lines that an entry adds or changes.
func written(entry record.File) func(yield func(lines.Digest) bool) {
	return func(yield func(lines.Digest) bool) {
		for _, run := range entry.Sums {
			last := run.Start + len(run.Data)/lines.SumSize - 1
			for line := run.Start; line <= last; line++ {
				sum := lines.Digest(run.Data[(line-run.Start)*lines.SumSize:])
				isNeighbour := (line == run.Start || line == last) && isUntouched(entry, line)
				if !isNeighbour && !isFiller(sum) && !yield(sum) {
					return
				}
			}
		}
	}
}

func isUntouched(entry record.File, line int) bool {
	_, added := entry.OwnerAt(line)
	return !added && !movedOrRestyled(entry, line)
}

func movedOrRestyled(entry record.File, line int) bool {
	return slices.ContainsFunc(entry.Kept, func(k record.Kept) bool {
		return k.Start <= line && line <= k.End && (k.Loose || k.Source.Path != entry.Path)
	})
}
