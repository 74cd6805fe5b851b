// Package content tells text from binary data. Only text is searched for
// secrets, so whatever can pass for text in some encoding counts as text.
package content

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Form is what [Decode] found.
type Form int

// The forms.
const (
	Text      Form = iota // UTF-8, returned as it was
	Converted             // text in an 8-bit encoding
	Wide                  // UTF-16 or UTF-32
	Binary
)

// Decode returns data as UTF-8, unless it is binary. Bytes of an unknown
// encoding are read as Latin-1, which leaves all ASCII as it is.
func Decode(data []byte) (string, Form) {
	if text, ok := decodeWide(data); ok {
		return text, Wide
	}
	if utf8.Valid(data) {
		return string(data), Text
	}
	if isBinary(data) {
		return "", Binary
	}
	var text strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = rune(data[0])
		}
		text.WriteRune(r)
		data = data[size:]
	}
	return text.String(), Converted
}

// Readable returns the ASCII that [Decode] does not show, in runs that are long enough for a secret, one a line.
// Wide text has some when a line in UTF-8 was appended to it.
func Readable(data []byte, form Form) string {
	const shortest = 8
	switch form {
	case Text, Converted:
		return ""
	case Binary:
		data = narrow(data)
	case Wide:
	}
	var text strings.Builder
	for run := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r > '~' || isControl(r) }) {
		if len(run) >= shortest {
			text.Write(run)
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// narrow drops the zero bytes between the letters of UTF-16.
func narrow(data []byte) []byte {
	out := make([]byte, 0, len(data))
	for i, b := range data {
		if b != 0 || i+2 >= len(data) || data[i+2] != 0 {
			out = append(out, b)
		}
	}
	return out
}

func isBinary(data []byte) bool {
	head := data[:min(len(data), 512)]
	packed := ImageExtension(data) != "" || bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\x1f\x8b"))
	if IsPDF(data) || (packed && controls(head) > 0) {
		return true
	}
	// Compressed data has about one control byte in ten, and other binary formats more.
	return controls(head) > 2 && controls(data)*25 >= len(data)
}

func isControl(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1b", r) }

func controls(data []byte) (count int) {
	for _, b := range data {
		if b < ' ' && isControl(rune(b)) {
			count++
		}
	}
	return count
}

// decodeWide reads UTF-32 and UTF-16. Without a byte-order mark, half of the first characters must be ASCII.
func decodeWide(data []byte) (string, bool) {
	for _, width := range []int{4, 2} {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			if head := wideRunes(data[:min(len(data), 1024)], width, order); looksWide(head) {
				return strings.TrimPrefix(string(wideRunes(data, width, order)), "\uFEFF"), true
			}
		}
	}
	return "", false
}

func looksWide(runes []rune) bool {
	ascii, odd := 0, 0
	for _, r := range runes {
		if isControl(r) || r > utf8.MaxRune {
			odd++
		} else if r < utf8.RuneSelf {
			ascii++
		}
	}
	return len(runes) > 1 && odd*25 < len(runes) && (runes[0] == '\uFEFF' || ascii*2 >= len(runes))
}

func wideRunes(data []byte, width int, order binary.ByteOrder) []rune {
	if width == 2 {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		return utf16.Decode(units)
	}
	runes := make([]rune, len(data)/4)
	for i := range runes {
		runes[i] = rune(order.Uint32(data[4*i:]))
	}
	return runes
}

// ImageExtension returns the file extension of a PNG, JPEG, GIF or WebP image, or "".
func ImageExtension(data []byte) string {
	switch head := string(data[:min(len(data), 12)]); {
	case strings.HasPrefix(head, "\x89PNG\r\n\x1a\n"):
		return ".png"
	case strings.HasPrefix(head, "\xff\xd8\xff"):
		return ".jpg"
	case strings.HasPrefix(head, "GIF87a"), strings.HasPrefix(head, "GIF89a"):
		return ".gif"
	case strings.HasPrefix(head, "RIFF") && strings.HasSuffix(head, "WEBP"):
		return ".webp"
	}
	return ""
}

// IsPDF reports whether data starts as a PDF file does.
func IsPDF(data []byte) bool { return bytes.HasPrefix(data, []byte("%PDF-")) }
