package assign

import (
	"context"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// Unwatched is uncommitted work that came about while nothing recorded it. It holds no text.
type Unwatched struct {
	Reason record.Reason `json:"reason"`
	// Time is when the work was found, in Unix seconds.
	Time  int64              `json:"time"`
	Files map[string][]Print `json:"files"`
	// Overflow means that there were more new files than could be read.
	Overflow bool `json:"overflow,omitempty"`
}

// Print stands for a line whatever its layout: a checksum of its bare text, and that text's length.
type Print [2]uint32

// Prints returns those of the lines that a new version adds.
func Prints(old, new lines.Text) []Print { return printsAt(new, lines.Align(old, new).Mapping.Fresh()) }

func printsAt(text lines.Text, indexes []int) []Print {
	prints := make([]Print, len(indexes))
	for n, j := range indexes {
		bare := lines.Bare(text[j])
		prints[n] = Print{crc32.ChecksumIEEE([]byte(bare)), uint32(len(bare))}
	}
	return prints
}

// Shared returns the indexes of the prints in later that stand for lines in earlier, also if those were joined or split.
func Shared(earlier, later []Print) []int {
	mapping := lines.Diff(asText(earlier), asText(later))
	var shared []int
	sharedLength := 0
	for n, i := range mapping {
		if i != lines.None {
			shared = append(shared, n)
			sharedLength += int(later[n][1])
		}
	}
	if sharedLength == 0 && length(earlier) != length(later) {
		return nil // Blanks and brackets alone are chance.
	}
	// Between two equal lines, text of the same length is taken for the same text.
	oldStart := 0
	newStart := 0
	for n := 0; n <= len(later); n++ {
		i := len(earlier)
		if n < len(later) {
			i = mapping[n]
			if i == lines.None || later[n][1] == 0 {
				continue
			}
		}
		size := length(later[newStart:n])
		if size > 0 && size == length(earlier[oldStart:i]) && n-newStart != i-oldStart {
			for k := newStart; k < n; k++ {
				shared = append(shared, k)
			}
		}
		oldStart = i + 1
		newStart = n + 1
	}
	slices.Sort(shared)
	return slices.Compact(shared)
}

func asText(prints []Print) lines.Text {
	text := make(lines.Text, len(prints))
	for n, p := range prints {
		if p[1] > 0 {
			text[n] = strconv.FormatUint(uint64(p[0]), 36)
		}
	}
	return text
}

func length(prints []Print) int {
	total := 0
	for _, p := range prints {
		total += int(p[1])
	}
	return total
}

// fromUnwatchedWork makes the lines unknown that were written while nothing recorded them.
func fromUnwatchedWork(_ context.Context, d *Draft, e Evidence) error {
	for _, work := range e.Unwatched {
		for _, f := range d.files {
			for _, j := range work.linesOf(f, e.Modified) {
				f.owners.set(j, work.Reason.Owner())
			}
			f.dropAssigned()
		}
	}
	return nil
}

// linesOf returns the unassigned lines of a file that belong to the work.
func (u Unwatched) linesOf(f *file, modified func(path string) int64) []int {
	if len(f.unassigned) == 0 {
		return nil
	}
	earlier, listed := u.Files[f.Path]
	if !listed && u.Overflow && modified(f.Path) <= u.Time {
		return f.unassigned
	}
	if !listed && f.Old != "" {
		return nil
	}
	prints := printsAt(f.new, f.unassigned)
	if !listed {
		earlier = u.renamedTo(prints)
	}
	var found []int
	for _, n := range Shared(earlier, prints) {
		found = append(found, f.unassigned[n])
	}
	return found
}

// renamedTo returns the file of which a new one holds nearly all, or nil.
func (u Unwatched) renamedTo(prints []Print) []Print {
	has := make(map[Print]bool, len(prints))
	for _, p := range prints {
		has[p] = true
	}
	var best []Print
	for _, earlier := range u.Files {
		spare := len(earlier) / 4
		for n := 0; n < len(earlier) && spare >= 0; n++ {
			if !has[earlier[n]] {
				spare--
			}
		}
		if spare >= 0 && length(earlier) > length(best) {
			best = earlier
		}
	}
	return best
}
