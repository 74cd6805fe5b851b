package scan

import (
	"strings"

	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

// minRemainder is how many letters and digits beside a placeholder are still worth removing.
const minRemainder = 12

// Exempt takes out of the spans what must stay: placeholders, and lines with an allow marker.
func Exempt(text string, found []span.Span) []span.Span {
	if len(found) == 0 {
		return nil
	}
	allowed := allowedLines(text)
	placeholders := span.Placeholders(text)
	var kept []span.Span
	for _, f := range found {
		over := span.Overlapping(placeholders, f)
		switch {
		case span.Covered(allowed, f):
		case len(over) == 0:
			kept = append(kept, f)
		default:
			piece := f
			for _, p := range append(over[:len(over):len(over)], span.Span{Start: f.End}) {
				piece.End = p.Start
				if piece.Start < piece.End && shape.Alnum.Count(text[piece.Start:piece.End]) >= minRemainder {
					kept = append(kept, piece)
				}
				piece.Start = p.End
			}
		}
	}
	return kept
}

// allowedLines returns the lines with a marker. An escaped line end bounds a line too, so that
// one marker in a file that is quoted whole does not exempt all of it.
func allowedLines(text string) []span.Span {
	const marker = "leaks:allow"
	var lines []span.Span
	for at, floor := 0, 0; ; {
		i := strings.Index(text[at:], marker)
		if i < 0 {
			return lines
		}
		start := at + i
		at = start + len(marker)
		if !strings.HasSuffix(text[:start], "git") && !strings.HasSuffix(text[:start], "better") {
			continue
		}
		for start > floor && !endsLine(text, start-1) {
			start--
		}
		for at < len(text) && !endsLine(text, at) {
			at++
		}
		lines = append(lines, span.Span{Start: start, End: at})
		floor = at
	}
}

func endsLine(text string, at int) bool {
	return text[at] == '\n' || text[at] == '\r' || (text[at] == '\\' && shape.Byte(text, at+1) == 'n')
}
