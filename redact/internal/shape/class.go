// Package shape tells what a piece of text looks like: a name, a hash, a placeholder, code.
package shape

import "strings"

// Class is a set of kinds of byte.
type Class uint16

// The kinds of byte, and their usual unions.
const (
	Lower Class = 1 << iota
	Upper
	Digit
	Underscore
	Dash
	Dot
	PlusSlash
	Equals
	Blank // space and tab
	Hex

	Letter = Lower | Upper
	Alnum  = Letter | Digit
	Word   = Alnum | Underscore
	Name   = Word | Dash | Dot
	Base64 = Word | Dash | PlusSlash // both alphabets, without the padding
)

var classes = func() (table [256]Class) {
	for class, members := range map[Class]string{
		Lower: "abcdefghijklmnopqrstuvwxyz", Upper: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", Digit: "0123456789",
		Underscore: "_", Dash: "-", Dot: ".", PlusSlash: "+/", Equals: "=", Blank: " \t", Hex: "0123456789abcdefABCDEF",
	} {
		for _, c := range []byte(members) {
			table[c] |= class
		}
	}
	return table
}()

// At reports whether text has a byte of the class at the offset, which may be out of range.
func (c Class) At(text string, at int) bool {
	return uint(at) < uint(len(text)) && classes[text[at]]&c != 0
}

// End returns the end of the run of the class that starts at the offset.
func (c Class) End(text string, at int) int {
	for c.At(text, at) {
		at++
	}
	return at
}

// Start returns the start of the run of the class that ends at the offset, looking back at most limit bytes.
func (c Class) Start(text string, at, limit int) int {
	for ; limit > 0 && c.At(text, at-1); limit-- {
		at--
	}
	return at
}

// All reports whether text is not empty and holds only the class.
func (c Class) All(text string) bool { return text != "" && c.End(text, 0) == len(text) }

// Count returns how many bytes of text are of the class.
func (c Class) Count(text string) int {
	count := 0
	for i := range len(text) {
		if classes[text[i]]&c != 0 {
			count++
		}
	}
	return count
}

// Any reports whether text holds a byte of the class.
func (c Class) Any(text string) bool { return c.Count(text) > 0 }

// Byte returns the byte at the offset, or a newline outside the text.
func Byte(text string, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return '\n'
}

// OneOf reports whether text has one of the bytes at the offset. Outside the text is a newline.
func OneOf(text string, at int, bytes string) bool {
	return strings.IndexByte(bytes, Byte(text, at)) >= 0
}

// Line returns the bounds of the line around [start, end), at most limit bytes to each side.
func Line(text string, start, end, limit int) (int, int) {
	from := max(0, start-limit)
	to := min(len(text), end+limit)
	from += strings.LastIndexByte(text[from:start], '\n') + 1
	if i := strings.IndexByte(text[end:to], '\n'); i >= 0 {
		to = end + i
	}
	return from, to
}
