// Package span describes the byte ranges that hold secrets, and replaces them.
package span

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
)

const (
	opening    = "[CHAINLOOP_TRACE_REDACTED:"
	oldOpening = "[REDACTED:"
	// MaxRule is the length of the longest rule id.
	MaxRule = 100
)

// Rank says how much a rule knows about a secret. Of two equal spans, the lower rank names the placeholder.
type Rank uint8

// The ranks.
const (
	Issuer  Rank = iota // the format of one issuer
	Generic             // a random-looking value near a keyword
	Context             // any value in a place for credentials
	Copy                // a value that was found elsewhere
)

// Span is the range [Start, End) of one secret.
type Span struct {
	Start, End int
	Rule       string
	Rank       Rank
	// Bare marks a JSON number, whose placeholder needs quotes.
	Bare bool
	// Escaped marks a range within a JSON string.
	Escaped bool
}

// Shift moves spans by an offset, in place.
func Shift(spans []Span, by int) []Span {
	for i := range spans {
		spans[i].Start += by
		spans[i].End += by
	}
	return spans
}

// Merge returns the union of spans, in order. The longest of an overlapping group names it.
func Merge(spans []Span) []Span {
	sorted := slices.Clone(spans)
	slices.SortFunc(sorted, func(a, b Span) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End, cmp.Compare(a.Rank, b.Rank), strings.Compare(a.Rule, b.Rule))
	})
	merged := sorted[:0]
	longest := 0
	for _, s := range sorted {
		if len(merged) == 0 || s.Start >= merged[len(merged)-1].End {
			merged = append(merged, s)
			longest = s.End - s.Start
			continue
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, s.End)
		if s.End-s.Start > longest {
			last.Rule = s.Rule
			last.Rank = s.Rank
			longest = s.End - s.Start
		}
	}
	return merged
}

// Placeholder returns the text that stands in for the span.
func (s Span) Placeholder() string {
	if s.Bare {
		return `"` + opening + s.Rule + `]"`
	}
	return opening + s.Rule + "]"
}

// Replace puts placeholders in the place of merged spans.
func Replace(text string, merged []Span) string {
	if len(merged) == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text) + 64*len(merged))
	at := 0
	for _, s := range merged {
		out.WriteString(text[at:s.Start])
		out.WriteString(s.Placeholder())
		at = s.End
	}
	out.WriteString(text[at:])
	return out.String()
}

// Placeholders returns the placeholders that text already holds, in order.
func Placeholders(text string) []Span {
	const word = "REDACTED:"
	var found []Span
	for at := 0; ; {
		i := strings.Index(text[at:], word)
		if i < 0 {
			return found
		}
		at += i + len(word)
		length := strings.IndexByte(text[at:min(len(text), at+MaxRule+1)], ']')
		if length < 0 || text[at:at+length] != CleanRule(text[at:at+length]) {
			continue
		}
		for _, prefix := range []string{opening, oldOpening} {
			if strings.HasSuffix(text[:at], prefix) {
				found = append(found, Span{Start: at - len(prefix), End: at + length + 1})
			}
		}
	}
}

// CleanRule makes a rule id safe to stand in a JSON string or on a terminal.
func CleanRule(id string) string {
	id = strings.Map(func(r rune) rune {
		if (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z') || (r >= '0' && r <= '9') || r == '_' || r == '.' {
			return r
		}
		return '-'
	}, id)
	return id[:min(len(id), MaxRule)]
}

// Overlapping returns those of the merged spans that overlap s.
func Overlapping(merged []Span, s Span) []Span {
	first, _ := slices.BinarySearchFunc(merged, s.Start+1, func(m Span, at int) int { return m.End - at })
	last := first
	for last < len(merged) && merged[last].Start < s.End {
		last++
	}
	return merged[first:last]
}

// Covered reports whether s lies within one of the merged spans.
func Covered(merged []Span, s Span) bool {
	over := Overlapping(merged, s)
	return len(over) == 1 && over[0].Start <= s.Start && s.End <= over[0].End
}

// Encode appends the binary form of spans to out.
func Encode(out []byte, spans []Span) []byte {
	for _, s := range spans {
		flags := byte(s.Rank) << 2
		if s.Bare {
			flags |= 1
		}
		if s.Escaped {
			flags |= 2
		}
		out = binary.LittleEndian.AppendUint32(out, uint32(s.Start))
		out = binary.LittleEndian.AppendUint32(out, uint32(s.End))
		out = append(append(out, flags, byte(len(s.Rule))), s.Rule...)
	}
	return out
}

// Decode reads what Encode wrote for a text of the given size.
func Decode(data string, size int) ([]Span, error) {
	const fixed = 10
	var spans []Span
	for data != "" {
		if len(data) < fixed || len(data) < fixed+int(data[9]) {
			return nil, errors.New("a span is cut")
		}
		s := Span{
			Start: int(binary.LittleEndian.Uint32([]byte(data[:4]))),
			End:   int(binary.LittleEndian.Uint32([]byte(data[4:8]))),
			Rank:  Rank(data[8] >> 2), Bare: data[8]&1 != 0, Escaped: data[8]&2 != 0,
			Rule: data[fixed : fixed+int(data[9])],
		}
		if s.Start < 0 || s.Start >= s.End || s.End > size || s.Rule != CleanRule(s.Rule) {
			return nil, errors.New("a span does not fit its text")
		}
		spans = append(spans, s)
		data = data[fixed+len(s.Rule):]
	}
	return spans, nil
}
