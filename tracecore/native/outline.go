package native

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/trace/trace/tracecore/agent"
	"github.com/tidwall/gjson"
)

// longString is more than any id, name or path takes.
const longString = 4 << 10

// EachOutline is [Each] for a reader that needs little of the bulk. The line is
// whole, but strings of more than 4 KiB may be empty in the record, which makes
// its fields several times cheaper to reach. [Parse] gives the whole record.
func EachOutline(ctx context.Context, source agent.Source, summary *agent.Summary, visit Visit) error {
	var outline []byte
	return each(ctx, source, summary, visit, func(line []byte) ([]byte, gjson.Result, error) {
		if len(line) <= longString || !utf8.Valid(line) {
			return parseLine(line)
		}
		outline = appendOutline(outline[:0], line)
		record, err := Parse(outline)
		return line, record, err
	})
}

// appendOutline empties the long strings of JSON. The result is valid only if data is.
func appendOutline(outline, data []byte) []byte {
	copied := 0
	for at := 0; ; {
		quote := bytes.IndexByte(data[at:], '"')
		if quote < 0 {
			break
		}
		start := at + quote + 1
		end := closingQuote(data, start)
		if end < 0 {
			break
		}
		if end-start > longString {
			outline = append(outline, data[copied:start]...)
			copied = end
		}
		at = end + 1
	}
	return append(outline, data[copied:]...)
}

// closingQuote returns the end of the string whose content starts at the offset, or -1 if it is malformed.
func closingQuote(data []byte, at int) int {
	for at < len(data) {
		at = skipPlain(data, at)
		switch c := data[at]; {
		case c == '"':
			return at
		case c == '\\':
			size := escapeSize(data[at+1:])
			if size == 0 {
				return -1
			}
			at += size
		case c < ' ':
			return -1
		}
		at++
	}
	return -1
}

// Masks for each byte of a word: its lowest bit, its highest, and all but the highest.
const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
	lows  = 0x7f * ones
)

// skipPlain goes on eight bytes at a time, up to a quote, a control byte, an escape or the last bytes of data.
// It passes over \n and \t, since source code has so many that a stop at each would take most of the time.
func skipPlain(data []byte, at int) int {
	rest := data[at:]
	for ; len(rest) > 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		next := binary.LittleEndian.Uint64(rest[1:])
		// Each test sets the highest bit of the bytes that pass it.
		// With one bit flipped, the quote is the byte just above the control bytes.
		notQuoteOrControl := (word&lows ^ 0x02*ones) + (0x7f-' ')*ones
		notBackslash := differs(word, '\\')
		beforeOther := next | (differs(next, 'n') & differs(next, 't'))
		plain := word | (notQuoteOrControl & (notBackslash | ^beforeOther))
		if stops := highs &^ plain; stops != 0 {
			return len(data) - len(rest) + bits.TrailingZeros64(stops)/8
		}
	}
	return len(data) - len(rest)
}

// differs sets the highest bit of each byte of word whose other seven bits are not those of c.
func differs(word, c uint64) uint64 { return (word&lows ^ c*ones) + lows }

// escapeSize returns the length of the escape that follows a backslash, or 0 if there is none.
func escapeSize(rest []byte) int {
	switch {
	case len(rest) == 0:
		return 0
	case rest[0] == 'n' || rest[0] == 't' || strings.IndexByte(`"\/bfr`, rest[0]) >= 0:
		return 1
	case rest[0] == 'u' && len(rest) >= 5:
		var code [2]byte
		if _, err := hex.Decode(code[:], rest[1:5]); err == nil {
			return 5
		}
	}
	return 0
}
