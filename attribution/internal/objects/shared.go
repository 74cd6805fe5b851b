package objects

import (
	"bytes"
	"encoding/binary"
	"iter"

	"github.com/trace/trace/attribution/internal/lines"
)

// Two versions of a file are mostly the same bytes. To compare those costs far less than to make their keys.

const (
	// anchorSize is how many equal bytes show that two versions have met again, and not just at a common line.
	anchorSize = 64
	// mostAnchors is how many lines of each version are tried for that.
	mostAnchors = 256
)

// stretch is some whole lines that two versions share, by their place in bytes.
type stretch struct{ old, new, size int }

// splitLike is lines.Split. It takes over the keys of the stretches that another version has too.
func splitLike(data []byte, other version) lines.Text {
	if len(other.data) == 0 || len(data) == 0 {
		return lines.Split(data)
	}
	text := make(lines.Text, 0, countLines(data)+1)
	var done stretch
	line := 0
	for s := range sharedStretches(other.data, data) {
		text = lines.AppendSplit(text, data[done.new:s.new])
		first := line + countLines(other.data[done.old:s.old])
		line = first + countLines(data[s.new:][:s.size])
		text = append(text, other.text[first:line]...)
		done = stretch{old: s.old + s.size, new: s.new + s.size}
	}
	return lines.AppendSplit(text, data[done.new:])
}

// differing returns the keys of two versions without some of the lines that both have.
func differing(old, new []byte) (lost, gained lines.Text) {
	var done stretch
	for s := range sharedStretches(old, new) {
		lost = lines.AppendSplit(lost, old[done.old:s.old])
		gained = lines.AppendSplit(gained, new[done.new:s.new])
		done = stretch{old: s.old + s.size, new: s.new + s.size}
	}
	return lines.AppendSplit(lost, old[done.old:]), lines.AppendSplit(gained, new[done.new:])
}

// sharedStretches yields stretches in the order of both versions. It may miss any of them.
func sharedStretches(old, new []byte) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		mark := []byte("\uFEFF") // Its key depends on its place.
		if bytes.Contains(old, mark) || bytes.Contains(new, mark) {
			return
		}
		inOld := anchors{data: old}
		inNew := anchors{data: new}
		for s, found := (stretch{}), true; found; s, found = meet(&inOld, &inNew) {
			shared := old[s.old:][:sharedLength(old[s.old:], new[s.new:])]
			s.size = bytes.LastIndexByte(shared, '\n') + 1
			if s.size > 0 && !yield(s) {
				return
			}
			// These two lines differ.
			inOld.startBelow(s.old + s.size)
			inNew.startBelow(s.new + s.size)
		}
	}
}

// anchors are the starts of some lines in a row.
type anchors struct {
	data   []byte
	next   int
	count  int
	places [mostAnchors]int
	// samples has a few bytes of each, which tell most of them apart.
	samples [mostAnchors]uint64
}

func (a *anchors) startBelow(place int) {
	a.count = 0
	a.next = a.lineAfter(place)
}

func (a *anchors) lineAfter(place int) int {
	length := bytes.IndexByte(a.data[place:], '\n')
	if length < 0 {
		return len(a.data)
	}
	return place + length + 1
}

// add takes the next line, if there is room for it and for its anchor.
func (a *anchors) add() bool {
	if a.count == mostAnchors || a.next+anchorSize > len(a.data) {
		return false
	}
	a.places[a.count] = a.next
	a.samples[a.count] = binary.LittleEndian.Uint64(a.data[a.next+anchorSize/2:])
	a.count++
	a.next = a.lineAfter(a.next)
	return true
}

// findLatestIn returns the place of the latest anchor, and of an equal one among others.
func (a *anchors) findLatestIn(others *anchors) (own, other int, found bool) {
	own = a.places[a.count-1]
	wanted := a.samples[a.count-1]
	for n, sample := range others.samples[:others.count] {
		if sample == wanted && bytes.Equal(a.data[own:][:anchorSize], others.data[others.places[n]:][:anchorSize]) {
			return own, others.places[n], true
		}
	}
	return 0, 0, false
}

// meet goes down both versions in turn, to the first lines from which they go on alike.
func meet(old, new *anchors) (s stretch, found bool) {
	for more := true; more && !found; {
		more = old.add()
		if more {
			s.old, s.new, found = old.findLatestIn(new)
		}
		if !found && new.add() {
			more = true
			s.new, s.old, found = new.findLatestIn(old)
		}
	}
	return s, found
}

func countLines(data []byte) int { return bytes.Count(data, []byte("\n")) }

// sharedLength returns how many bytes both start with.
func sharedLength(a, b []byte) int {
	size := min(len(a), len(b))
	same := 0
	for step := 512; step > 0; step /= 8 {
		for same+step <= size && bytes.Equal(a[same:same+step], b[same:same+step]) {
			same += step
		}
	}
	return same
}
