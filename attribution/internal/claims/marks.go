package claims

import (
	"hash/crc32"
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// Marks has an entry for each line. [record.AI] and [record.Unknown] are claims.
// [record.Human] is a line that came between calls, from a person or from git,
// and the zero value is one that was there when the journal first saw the file.
type Marks []record.Owner

// Claimed reports whether a mark decides a line's owner.
func Claimed(mark record.Owner) bool { return mark.Kind == record.AI || mark.Kind == record.Unknown }

func isClaim(s record.Span) bool { return Claimed(s.Owner) }

func (v version) hasClaims() bool { return slices.ContainsFunc(v.Marks, isClaim) }

// Spans joins neighbours of one owner, and leaves out lines that have none.
func (m Marks) Spans() []record.Span {
	var spans []record.Span
	for i, mark := range m {
		if n := len(spans) - 1; n >= 0 && spans[n].End == i && spans[n].Owner == mark {
			spans[n].End++
		} else if mark.Kind != "" {
			spans = append(spans, record.Span{Start: i + 1, End: i + 1, Owner: mark})
		}
	}
	return spans
}

// Expand is the reverse of Spans, for a text of n lines.
func Expand(spans []record.Span, n int) Marks {
	marks := make(Marks, n)
	for _, span := range spans {
		for i := max(span.Start, 1); i <= min(span.End, n); i++ {
			marks[i-1] = span.Owner
		}
	}
	return marks
}

// sumSet is a sorted set of checksums of significant lines. It only picks the versions worth comparing.
type sumSet []uint32

func sumsOf(text lines.Text, indexes []int) sumSet {
	var set sumSet
	for _, i := range indexes {
		if lines.Significant(text[i]) {
			set = append(set, crc32.ChecksumIEEE([]byte(text[i])))
		}
	}
	return set.sorted()
}

func (s sumSet) sorted() sumSet {
	slices.Sort(s)
	return slices.Compact(s)
}

func (s sumSet) meets(other sumSet) bool {
	if len(other) < len(s) {
		s, other = other, s
	}
	return slices.ContainsFunc(s, other.has)
}

func (s sumSet) covers(other sumSet) bool {
	return !slices.ContainsFunc(other, func(sum uint32) bool { return !s.has(sum) })
}

func (s sumSet) has(sum uint32) bool {
	_, ok := slices.BinarySearch(s, sum)
	return ok
}

// claimedAmong lists the claimed lines, leaving out those that skip marks.
func (m Marks) claimedAmong(skip []bool) []int {
	var claimed []int
	for i, mark := range m {
		if Claimed(mark) && (skip == nil || !skip[i]) {
			claimed = append(claimed, i)
		}
	}
	return claimed
}

// onSignificantLines returns the claims that hold a significant line of the text.
func (m Marks) onSignificantLines(text lines.Text) map[record.Owner]bool {
	claims := map[record.Owner]bool{}
	for j, mark := range m {
		if Claimed(mark) && lines.Significant(text[j]) {
			claims[mark] = true
		}
	}
	return claims
}

func allSums(text lines.Text) sumSet { return sumsOf(text, every(text)) }

// movedKind marks an unclaimed line that was moved. Its Call holds the path that it left, where a commit may have it.
const movedKind record.Kind = "moved"

func movedMark(mark record.Owner, from string) record.Owner {
	if Claimed(mark) || mark.Kind == movedKind {
		return mark
	}
	return record.Owner{Kind: movedKind, Call: from}
}
