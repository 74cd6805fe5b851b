package assign

import (
	"sync"

	"github.com/trace/trace/attribution/record"
)

// room is memory for the lines of a draft, at some hundred bytes each. Reading a history reuses it for every commit.
type room struct {
	owners    supply[record.Owner]
	positions supply[position]
}

var rooms = sync.Pool{New: func() any { return new(room) }}

// supply hands out zeroed slices.
type supply[T any] struct {
	all  []T
	used int
}

func (s *supply[T]) take(n int) []T {
	const largest = 1 << 14
	if n > largest {
		return make([]T, n)
	}
	if s.used+n > len(s.all) {
		s.all = make([]T, max(n, min(2*len(s.all), largest)))
		s.used = 0
	}
	s.used += n
	return s.all[s.used-n : s.used : s.used]
}

func (s *supply[T]) reset() {
	clear(s.all[:s.used])
	s.used = 0
}

// Release gives a draft's memory to the next one. Records that were taken from it stay good.
func (d *Draft) Release() {
	if d.room == nil {
		return
	}
	d.room.owners.reset()
	d.room.positions.reset()
	rooms.Put(d.room)
	d.room = nil
	d.files = nil
}
