package lines

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"sync"
)

// index finds the first line of a text that has a key. Every diff needs one, and a map costs five times as much.
type index struct {
	text Text
	// first gives, for each line, the first one that is equal to it.
	first []int32
	// slots is a hash table of first lines, counted from 1.
	slots []int32
	seed  maphash.Seed
	room  []int32
}

var indexes = sync.Pool{New: func() any { return &index{seed: maphash.MakeSeed()} }}

// indexOf returns the index of a text. The caller must release it.
func indexOf(text Text) *index {
	x := indexes.Get().(*index)
	x.text = text
	x.first = zeroed(x.first, len(text))
	x.slots = zeroed(x.slots, 4<<bits.Len(uint(len(text))))
	for i, key := range text {
		slot := x.slotOf(key)
		if *slot == 0 {
			*slot = int32(i + 1)
		}
		x.first[i] = *slot - 1
	}
	return x
}

func zeroed[T any](room []T, length int) []T {
	room = slices.Grow(room[:0], length)[:length]
	clear(room)
	return room
}

func (x *index) release() {
	x.text = nil
	indexes.Put(x)
}

// counters returns a zero for each line, in memory that goes with the index.
func (x *index) counters() []int32 {
	x.room = zeroed(x.room, len(x.text))
	return x.room
}

// slotOf returns the slot that has a key, or else the free one that it would get.
func (x *index) slotOf(key string) *int32 {
	mask := uint64(len(x.slots) - 1)
	for at := maphash.String(x.seed, key); ; at++ {
		slot := &x.slots[at&mask]
		if *slot == 0 || x.text[*slot-1] == key {
			return slot
		}
	}
}

// find returns the first line that has a key, or [None].
func (x *index) find(key string) int { return int(*x.slotOf(key)) - 1 }

// findEach yields the lines of another version, each with the first line that is equal to it, or [None].
func (x *index) findEach(other Text) func(yield func(line, first int) bool) {
	return func(yield func(line, first int) bool) {
		// Most lines follow the same line in both versions, and need no hash.
		next := 0
		for j, key := range other {
			if next == len(x.text) || x.text[next] != key {
				found := *x.slotOf(key)
				if found == 0 {
					if !yield(j, None) {
						return
					}
					continue
				}
				next = int(found - 1)
			}
			if !yield(j, int(x.first[next])) {
				return
			}
			next++
		}
	}
}

// Gained lists the lines of a new version that stand there more often than in the old one. Of equal lines, the last count.
func Gained(old, new Text) []int {
	x := indexOf(old)
	defer x.release()
	left := x.counters()
	for _, first := range x.first {
		left[first]++
	}
	var gained []int
	for j, first := range x.findEach(new) {
		if first != None && left[first] > 0 {
			left[first]--
		} else {
			gained = append(gained, j)
		}
	}
	return gained
}

func unmarked(marks []bool) []int { return indexesOf(marks, false) }

// repeats tells, for each text of a change, the lines whose [Unstyled] key another line of that text has too.
// It works out a text at its first use.
type repeats struct {
	pairs    []Pair
	old, new [][]bool
}

func repeatsOf(pairs []Pair) repeats {
	return repeats{pairs: pairs, old: make([][]bool, len(pairs)), new: make([][]bool, len(pairs))}
}

// inEither reports whether the file at either end of a move repeats that line.
func (r repeats) inEither(m move) bool {
	if r.old[m.from.File] == nil {
		r.old[m.from.File] = repeated(r.pairs[m.from.File].Old)
	}
	if r.new[m.to.File] == nil {
		r.new[m.to.File] = repeated(r.pairs[m.to.File].New)
	}
	return r.old[m.from.File][m.from.Line] || r.new[m.to.File][m.to.Line]
}

func repeated(text Text) []bool {
	x := indexOf(unstyled(text))
	defer x.release()
	return x.repeated()
}

// repeated marks the lines that the text has more than once.
func (x *index) repeated() []bool {
	marks := make([]bool, len(x.text))
	for i, first := range x.first {
		if int(first) != i {
			marks[i] = true
			marks[first] = true
		}
	}
	return marks
}
