package report

import (
	"slices"
)

func (e entry) size() int {
	const overhead = 60
	return len(e.Text) + overhead
}

// shortenIfLarge cuts long entries, but only once the conversations no longer fit whole.
// A call behind a line stays, since any part of it may be the one that holds the line.
func (b *builder) shortenIfLarge() {
	total := 0
	for _, s := range b.Sessions {
		for _, e := range s.Entries {
			total += e.size()
		}
	}
	b.large = b.large || total > b.limits.allSessions
	if !b.large {
		return
	}
	for _, s := range b.Sessions {
		for i, e := range s.Entries {
			size := b.limits.promptSize
			if e.rank() == traffic {
				size = b.limits.entrySize
			} else if e.Kind == callEntry {
				size = b.limits.callSize
			}
			if !e.shortened && len(e.Text) > size {
				s.Entries[i].Text = shorten(e.Text, size)
				s.Entries[i].shortened = true
				b.cut("Long messages and tool results end early. trace show --full prints them whole.")
			}
		}
	}
}

// The ranks of entries, in the order in which they get room.
const (
	explainingWords = iota
	explainingCall
	otherWords
	traffic
	ranks
)

func (e entry) rank() int {
	isTraffic := e.Kind == callEntry || e.Kind == resultEntry || e.Kind == errorEntry
	switch {
	case e.explains && isTraffic:
		return explainingCall
	case e.explains || e.Kind == gapEntry:
		return explainingWords
	case isTraffic:
		return traffic
	}
	return otherWords
}

// fitConversations gives out the room rank by rank. Within one, the sessions
// that need least come first, so that what they leave goes to those that need more.
func (b *builder) fitConversations() {
	room := b.limits.allSessions
	keep := make([][]bool, len(b.Sessions))
	order := make([]int, len(b.Sessions))
	for i, s := range b.Sessions {
		keep[i] = make([]bool, len(s.Entries))
		order[i] = i
	}
	for rank := range ranks {
		need := make([]int, len(b.Sessions))
		for i, s := range b.Sessions {
			for _, e := range s.Entries {
				if e.rank() == rank {
					need[i] += e.size()
				}
			}
		}
		slices.SortStableFunc(order, func(x, y int) int { return need[x] - need[y] })
		for served, i := range order {
			share := room / (len(order) - served)
			for at, e := range b.Sessions[i].Entries {
				if e.rank() == rank && e.size() <= share {
					keep[i][at] = true
					share -= e.size()
					room -= e.size()
				}
			}
		}
	}
	for i := range b.Sessions {
		if slices.Contains(keep[i], false) {
			b.cut("Long conversations have gaps, which are marked. trace show prints them whole.")
			b.Sessions[i].thin(keep[i], func(dropped []entry) string {
				return count(len(dropped), "part") + " left out to keep the report small"
			})
		}
	}
}

// thin puts one gap in place of each run of dropped entries, and renumbers the origins.
func (s *shownSession) thin(keep []bool, describe func(dropped []entry) string) {
	var kept []entry
	moved := make([]int, len(keep))
	gapStart := 0
	for i, e := range s.Entries {
		moved[i] = none
		switch {
		case keep[i]:
			moved[i] = len(kept)
			kept = append(kept, e)
			gapStart = i + 1
		case i+1 == len(keep) || keep[i+1]:
			kept = append(kept, entry{Kind: gapEntry, Text: describe(s.Entries[gapStart : i+1])})
		}
	}
	for _, o := range s.origins {
		for _, at := range o.entries() {
			*at = moved[*at]
		}
	}
	s.Entries = kept
}
