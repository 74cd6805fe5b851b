package lines

import (
	"slices"
	"sort"
	"sync"
)

const (
	// maxPairs bounds the work on text that repeats the same few lines.
	maxPairs = 1 << 20
	maxDepth = 32
)

type pair struct{ old, new int }

// region is a stretch of both texts, with exclusive ends.
type region struct{ oldStart, oldEnd, newStart, newEnd int }

// Diff matches equal lines in order. Lines that occur once on each side anchor the rest.
func Diff(old, new Text) Mapping {
	d := differ{old: old, new: new, mapping: Unmatched(len(new))}
	d.match(region{0, len(old), 0, len(new)}, 0)
	return d.mapping
}

type differ struct {
	old, new Text
	mapping  Mapping
	// repetitive, unless it is nil, is set when a region has too many equal lines to try all pairs.
	repetitive *bool
}

func (d *differ) match(r region, depth int) {
	for ; r.oldStart < r.oldEnd && r.newStart < r.newEnd && d.old[r.oldStart] == d.new[r.newStart]; r.newStart++ {
		d.mapping[r.newStart] = r.oldStart
		r.oldStart++
	}
	for r.oldStart < r.oldEnd && r.newStart < r.newEnd && d.old[r.oldEnd-1] == d.new[r.newEnd-1] {
		r.oldEnd--
		r.newEnd--
		d.mapping[r.newEnd] = r.oldEnd
	}
	if r.oldStart < r.oldEnd && r.newStart < r.newEnd {
		d.matchMiddle(r, depth)
	}
}

var pairRooms = sync.Pool{New: func() any { return new([]pair) }}

// matchMiddle matches a region whose ends differ.
func (d *differ) matchMiddle(r region, depth int) {
	room := pairRooms.Get().(*[]pair)
	defer pairRooms.Put(room)
	*room = d.uniquePairs((*room)[:0], r)
	anchors := rising(*room)
	switch {
	case len(anchors) > 0 && depth < maxDepth:
		d.matchBetween(r, anchors, depth)
	case d.tooManyPairs(r):
		if d.repetitive != nil {
			*d.repetitive = true
		}
		d.matchRepeats(r, depth)
	default:
		d.matchEqual(r)
	}
}

func (d *differ) matchEqual(r region) {
	for _, p := range rising(d.equalPairs(r)) {
		d.mapping[p.new] = p.old
	}
}

// reach is how many of its equal lines an old line is tried with, on either side of the likeliest.
func (r region) reach() int { return max(1, maxPairs/(r.oldEnd-r.oldStart)/2) }

func (d *differ) tooManyPairs(r region) bool {
	for _, side := range []Text{d.old[r.oldStart:r.oldEnd], d.new[r.newStart:r.newEnd]} {
		if len(side) <= r.reach() {
			continue
		}
		counts := map[string]int{}
		for _, key := range side {
			counts[key]++
			if counts[key] > r.reach() {
				return true
			}
		}
	}
	return false
}

func (d *differ) matchBetween(r region, anchors []pair, depth int) {
	for _, p := range anchors {
		if r.oldStart < p.old && r.newStart < p.new {
			d.match(region{r.oldStart, p.old, r.newStart, p.new}, depth+1)
		}
		d.mapping[p.new] = p.old
		r.oldStart = p.old + 1
		r.newStart = p.new + 1
	}
	d.match(r, depth+1)
}

// uniquePairs adds the significant lines that each side of a region has once.
func (d *differ) uniquePairs(pairs []pair, r region) []pair {
	const (
		absent   = 0
		repeated = -1
	)
	old := indexOf(d.old[r.oldStart:r.oldEnd])
	defer old.release()
	// Each old line gets its place in the new side, counted from 1.
	places := old.counters()
	for n, first := range old.first {
		if int(first) != n {
			places[first] = repeated
		}
	}
	for n, first := range old.findEach(d.new[r.newStart:r.newEnd]) {
		switch {
		case first == None:
		case places[first] == absent:
			places[first] = int32(n + 1)
		default:
			places[first] = repeated
		}
	}
	for n, place := range places {
		if place > absent && Significant(old.text[n]) {
			pairs = append(pairs, pair{r.oldStart + n, r.newStart + int(place) - 1})
		}
	}
	return pairs
}

// equalPairs lists equal lines so that a rising chain of them is a common subsequence.
func (d *differ) equalPairs(r region) []pair {
	const fewPairs = 1 << 10
	if (r.oldEnd-r.oldStart)*(r.newEnd-r.newStart) > fewPairs {
		return d.nearPairs(r)
	}
	var pairs []pair
	for i := r.oldStart; i < r.oldEnd; i++ {
		for j := r.newEnd - 1; j >= r.newStart; j-- {
			if d.old[i] == d.new[j] {
				pairs = append(pairs, pair{i, j})
			}
		}
	}
	return pairs
}

// nearPairs is [differ.equalPairs] for a large region, and keeps to its reach.
func (d *differ) nearPairs(r region) []pair {
	places := map[string][]int{}
	for j := r.newStart; j < r.newEnd; j++ {
		places[d.new[j]] = append(places[d.new[j]], j)
	}
	reach := r.reach()
	rank := map[string]int{}
	var pairs []pair
	for i := r.oldStart; i < r.oldEnd; i++ {
		all := places[d.old[i]]
		n := rank[d.old[i]]
		rank[d.old[i]]++
		for _, j := range slices.Backward(all[min(len(all), max(0, n-reach)):min(len(all), n+reach)]) {
			pairs = append(pairs, pair{i, j})
		}
	}
	return pairs
}

// rising returns the longest chain of pairs whose new side rises.
func rising(pairs []pair) []pair {
	if isRising(pairs) {
		return pairs
	}
	var tops []int
	back := make([]int, len(pairs))
	for n, p := range pairs {
		pile := sort.Search(len(tops), func(k int) bool { return pairs[tops[k]].new >= p.new })
		if pile > 0 {
			back[n] = tops[pile-1]
		}
		if pile == len(tops) {
			tops = append(tops, n)
		} else if pairs[tops[pile]].new > p.new {
			tops[pile] = n
		}
	}
	chain := make([]pair, len(tops))
	for k, n := len(tops)-1, 0; k >= 0; k, n = k-1, back[n] {
		if k == len(tops)-1 {
			n = tops[k]
		}
		chain[k] = pairs[n]
	}
	return chain
}

func isRising(pairs []pair) bool {
	for n := 1; n < len(pairs); n++ {
		if pairs[n].new <= pairs[n-1].new {
			return false
		}
	}
	return true
}
