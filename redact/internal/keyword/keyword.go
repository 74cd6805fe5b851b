// Package keyword finds many short ASCII words in one pass, whatever their case.
package keyword

import "iter"

// MinLength is the length of the shortest word that an index can hold.
const MinLength = 2

// Index is a table of words by their first three bytes. Unlike an automaton,
// it looks at each position independently, which a processor does much faster.
type Index struct {
	words   []string
	slots   [1 << 16]uint16
	buckets [][]int
}

// NewIndex indexes lower-case words.
func NewIndex(words []string) *Index {
	x := &Index{words: words, buckets: make([][]int, 1)}
	for id, word := range words {
		if len(word) > MinLength {
			x.add(slot(word[0], word[1], word[2]), id)
			continue
		}
		for third := range 256 {
			x.add(slot(word[0], word[1], byte(third)), id)
		}
	}
	return x
}

func (x *Index) add(slot uint16, id int) {
	if x.slots[slot] == 0 {
		// Past 65,535 buckets, the last one is shared.
		if len(x.buckets) < len(x.slots) {
			x.buckets = append(x.buckets, nil)
		}
		x.slots[slot] = uint16(len(x.buckets) - 1)
	}
	bucket := &x.buckets[x.slots[slot]]
	if n := len(*bucket); n == 0 || (*bucket)[n-1] != id {
		*bucket = append(*bucket, id)
	}
}

func slot(a, b, c byte) uint16 {
	return uint16((uint32(a) | uint32(b)<<8 | uint32(c)<<16 | 0x202020) * 0x9E3779B1 >> 16)
}

// Hits yields the offset and the number of each word in text, in order. It
// misses a two-byte word at the very end, where no secret can follow.
func (x *Index) Hits(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := x.candidate(text, 0); at >= 0; at = x.candidate(text, at+1) {
			for _, id := range x.buckets[x.slots[slot(text[at], text[at+1], text[at+2])]] {
				if HasPrefix(text[at:], x.words[id]) && !yield(at, id) {
					return
				}
			}
		}
	}
}

func (x *Index) candidate(text string, at int) int {
	for rest := text[at:]; len(rest) > 2; rest = rest[1:] {
		if x.slots[slot(rest[0], rest[1], rest[2])] != 0 {
			return len(text) - len(rest)
		}
	}
	return -1
}

// HasPrefix reports whether text starts with the lower-case word, in any case.
func HasPrefix(text, word string) bool {
	if len(text) < len(word) {
		return false
	}
	for i := range len(word) {
		c := text[i]
		if c >= 'A' && c <= 'Z' {
			c += 'a' - 'A'
		}
		if c != word[i] {
			return false
		}
	}
	return true
}
