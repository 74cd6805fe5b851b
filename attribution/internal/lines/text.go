// Package lines decides which lines of a new version are lines of an old one.
// It is pure, and knows nothing of owners.
package lines

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/files"
)

// None stands in a [Mapping] for a line that has no counterpart.
const None = -1

// SumSize is the length of a line's digest.
const SumSize = 8

// Text holds one key for each line: the line without its layout.
type Text []string

// Mapping gives, for each line of a new text, its index in the old text or [None].
type Mapping []int

// Split makes the keys of a file. A key keeps a space only between two words,
// and loses a comma at its end or before a closing bracket.
func Split(data []byte) Text {
	return AppendSplit(make(Text, 0, bytes.Count(data, []byte("\n"))+1), data)
}

// AppendSplit is [Split] that adds to a text.
func AppendSplit(text Text, data []byte) Text {
	if len(data) == 0 {
		return text
	}
	data = files.TrimBOM(data)
	if len(data) == 0 {
		return append(text, "") // Git counts a lone byte-order mark as a line.
	}
	// All keys share the builder's memory.
	var all strings.Builder
	all.Grow(len(data))
	var room [256]byte
	key := room[:]
	for line := range bytes.Lines(data) {
		if len(line) > len(key) {
			key = make([]byte, 2*len(line))
		}
		start := all.Len()
		all.Write(key[:putKey(key, line)])
		text = append(text, all.String()[start:])
	}
	return text
}

// putKey writes a line's key, and returns its length.
func putKey(key, line []byte) int {
	length := 0
	var last byte
	for i := 0; i < len(line); {
		c := line[i]
		switch {
		case isWord(c):
			if isWord(last) {
				key[length] = ' '
				length++
			}
			for ; i < len(line) && isWord(line[i]); i++ {
				key[length] = line[i]
				length++
			}
			last = c
			continue
		case c > ' ':
			if last == ',' && (c == ')' || c == ']' || c == '}') {
				length--
			}
			key[length] = c
			length++
			last = c
		}
		i++
	}
	if last == ',' {
		length--
	}
	return length
}

// wordBytes has a 1 for each letter, digit and underscore, and for each byte outside ASCII.
const wordBytes = "" +
	"0000000000000000000000000000000000000000000000001111111111000000" +
	"0111111111111111111111111110000101111111111111111111111111100000" +
	"1111111111111111111111111111111111111111111111111111111111111111" +
	"1111111111111111111111111111111111111111111111111111111111111111"

func isWord(c byte) bool { return wordBytes[c] == '1' }

// Significant reports whether a key says something. Blanks and brackets are everywhere, so they prove nothing.
func Significant(key string) bool {
	for i := range len(key) {
		if isWord(key[i]) {
			return true
		}
	}
	return false
}

// CountSignificant counts the significant lines among those at the given indexes.
func (t Text) CountSignificant(indexes []int) int {
	count := 0
	for _, i := range indexes {
		if Significant(t[i]) {
			count++
		}
	}
	return count
}

// Sum returns the digest of some keys, which stands for them where the code must not be kept.
func Sum(keys ...string) string {
	sum := DigestOf(strings.Join(keys, "\n"))
	return string(sum[:])
}

// Digest is the [Sum] of one key, in a form that is quick to look up.
type Digest [SumSize]byte

// DigestOf returns the digest of a key.
func DigestOf(key string) Digest {
	sum := sha256.Sum256([]byte(key))
	return Digest(sum[:])
}

// Digested is a text with the digest of each line.
type Digested struct {
	Text Text
	Sums []Digest
}

// Next digests another text. It takes over the digests of the lines that both have.
func (d Digested) Next(text Text) Digested {
	known := indexOf(d.Text)
	defer known.release()
	sums := make([]Digest, len(text))
	for j, i := range known.findEach(text) {
		if i == None {
			sums[j] = DigestOf(text[j])
		} else {
			sums[j] = d.Sums[i]
		}
	}
	return Digested{text, sums}
}

// Places returns two digests of a line: with the line above it, and with the line below.
func (t Text) Places(i int) (above, below string) {
	var before, after string
	if i > 0 {
		before = t[i-1]
	}
	if i+1 < len(t) {
		after = t[i+1]
	}
	return Sum(before, t[i], "^"), Sum(t[i], after, "$")
}

// Unmatched returns a mapping of n new lines.
func Unmatched(n int) Mapping { return slices.Repeat(Mapping{None}, n) }

// Fresh lists the lines that have no counterpart.
func (m Mapping) Fresh() []int { return indexesOf(m, None) }

// indexesOf lists the places of an item, or gives nil.
func indexesOf[T comparable](items []T, wanted T) []int {
	var room [64]int
	found := room[:0]
	for n, item := range items {
		if item == wanted {
			found = append(found, n)
		}
	}
	return append([]int(nil), found...)
}

// Blocks splits ascending line indexes into runs of neighbours.
func Blocks(indexes []int) [][]int {
	var blocks [][]int
	start := 0
	for end := 1; end <= len(indexes); end++ {
		if end == len(indexes) || indexes[end] != indexes[end-1]+1 {
			blocks = append(blocks, indexes[start:end])
			start = end
		}
	}
	return blocks
}
