// Package escape decodes text, and maps ranges of the result back to the source.
package escape

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/trace/trace/redact/internal/span"
)

// dropped is the value of a sequence that stands for nothing.
const dropped rune = -1

// Scheme is one way of escaping. It finds the first sequence of a text: its
// offset, its width and what it stands for. The width is 0 if there is none.
type Scheme func(text string) (at, width int, value rune)

// JSON is the escaping of a JSON string.
func JSON(text string) (at, width int, value rune) {
	for {
		// Escapes come in clusters, such as a line end and its indentation.
		if at >= len(text) || text[at] != '\\' {
			i := strings.IndexByte(text[at:], '\\')
			if i < 0 {
				return 0, 0, 0
			}
			at += i
		}
		width, value = backslash(text[at:])
		if width > 0 {
			return at, width, value
		}
		at++
	}
}

// Loose is all that hides a secret in plain text: backslash escapes, percent escapes, colour codes and the zero bytes of UTF-16.
func Loose(text string) (at, width int, value rune) {
	for ; at < len(text); at++ {
		if !opensSequence[text[at]] {
			continue
		}
		width, value = loose(text[at:])
		if width > 0 {
			return at, width, value
		}
	}
	return 0, 0, 0
}

var opensSequence = [256]bool{'\\': true, '%': true, 0x1b: true, 0: true}

func loose(text string) (width int, value rune) {
	switch text[0] {
	case '%':
		// Lower-case digits are left out: they are mostly verbs of printf.
		if len(text) >= 3 && strings.IndexByte("23457", text[1]) >= 0 && strings.IndexByte("0123456789ABCDEF", text[2]) >= 0 {
			return 3, hexadecimal(text[1:3])
		}
		return 0, 0
	case 0:
		// A lone zero byte separates two values.
		if len(text) > 2 && text[1] != 0 && text[2] == 0 {
			return 1, dropped
		}
		return 0, 0
	case 0x1b:
		return colour(text, 1), dropped
	}
	for _, spelling := range [...]string{`\u001b`, `\u001B`, `\x1b`, `\x1B`, `\033`, `\e`} {
		if strings.HasPrefix(text, spelling) {
			return colour(text, len(spelling)), dropped
		}
	}
	if strings.HasPrefix(text, `\'`) {
		return 2, '\''
	}
	return backslash(text)
}

// colour returns the end of the control sequence whose bracket is at the offset, or 0.
func colour(text string, at int) int {
	if strings.HasPrefix(text[at:], "(B") {
		return at + 2
	}
	if !strings.HasPrefix(text[at:], "[") {
		return 0
	}
	for at++; at < len(text) && text[at] >= '0' && text[at] <= '?'; {
		at++
	}
	if at < len(text) && text[at] >= '@' && text[at] <= '~' {
		return at + 1
	}
	return 0
}

var shortEscapes = [256]rune{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func backslash(text string) (width int, value rune) {
	if len(text) < 2 {
		return 0, 0
	}
	value = shortEscapes[text[1]]
	if value != 0 {
		return 2, value
	}
	if text[1] != 'u' || len(text) < 6 {
		return 0, 0
	}
	value = hexadecimal(text[2:6])
	if value < 0 {
		return 0, 0
	}
	if !utf16.IsSurrogate(value) {
		return 6, value
	}
	if len(text) >= 12 && text[6:8] == `\u` {
		if pair := utf16.DecodeRune(value, hexadecimal(text[8:12])); pair != utf8.RuneError {
			return 12, pair
		}
	}
	return 6, utf8.RuneError
}

func hexadecimal(digits string) rune {
	var value rune
	for _, c := range []byte(digits) {
		switch lower := c | 0x20; {
		case c >= '0' && c <= '9':
			value = value<<4 | rune(c-'0')
		case lower >= 'a' && lower <= 'f':
			value = value<<4 | rune(lower-'a'+10)
		default:
			return -1
		}
	}
	return value
}

// Decode removes one layer of escaping.
func (next Scheme) Decode(source string) string {
	at, width, value := next(source)
	if width == 0 {
		return source
	}
	out := make([]byte, 0, len(source))
	for ; width > 0; at, width, value = next(source) {
		out = append(out, source[:at]...)
		if value != dropped {
			out = utf8.AppendRune(out, value)
		}
		source = source[at+width:]
	}
	out = append(out, source...)
	// As strings.Builder does, whose write barriers would double the time. Nothing else refers to out.
	return unsafe.String(unsafe.SliceData(out), len(out))
}

// Locate turns spans of the decoded text into spans of the source, in place. No span cuts a sequence.
func (next Scheme) Locate(source string, spans []span.Span) []span.Span {
	if len(spans) == 0 {
		return spans
	}
	// Each edge is placed by the decoded byte inside the span, so that dropped sequences around it stay.
	type edge struct {
		inner int
		field *int
		isEnd bool
	}
	edges := make([]edge, 0, 2*len(spans))
	for i := range spans {
		edges = append(edges, edge{spans[i].Start, &spans[i].Start, false}, edge{spans[i].End - 1, &spans[i].End, true})
	}
	slices.SortFunc(edges, func(a, b edge) int { return a.inner - b.inner })
	read, decoded := 0, 0
	at, width, value := next(source)
	for _, e := range edges {
		for width > 0 && e.inner >= decoded+at+max(utf8.RuneLen(value), 0) {
			read = read + at + width
			decoded = decoded + at + max(utf8.RuneLen(value), 0)
			at, width, value = next(source[read:])
		}
		start := read + e.inner - decoded
		size := 1
		if width > 0 && e.inner >= decoded+at {
			start = read + at
			size = width
		}
		*e.field = start
		if e.isEnd {
			*e.field += size
		}
	}
	return spans
}
