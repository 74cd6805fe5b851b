package stats

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/trace/trace/attribution"
)

// Bill is what one session paid, and when.
type Bill struct {
	// Payments without a time are shared out by lines.
	Payments []Payment
	// Calls has the time at which the model asked for each call.
	Calls map[string]time.Time
	// Work is all of the session's, in the range or not.
	Work []attribution.Work
}

// Payment is the cost of one request.
type Payment struct {
	Time time.Time
	USD  float64
}

// piece is what one call did to one file. It is paid for once, however many commits hold a part or a copy of it.
type piece struct{ call, path string }

// pieceOf takes the commit for the call, where a record names none.
func pieceOf(w attribution.Work) piece { return piece{cmp.Or(w.Call, w.Commit), w.Path} }

// rowWork is work of the range, with the index of its row.
type rowWork struct {
	attribution.Work
	Row int
}

// Charge gives each row the cost of the requests that led to its lines, so that ranges add up.
// Earlier tells the commits that come before the range: they have paid for
// their part. It returns the payments that led to no commit at all.
func (h *History) Charge(session string, bill Bill, earlier func(commit string) bool) (rest []Payment) {
	paid := map[piece]bool{}
	for _, w := range bill.Work {
		paid[pieceOf(w)] = paid[pieceOf(w)] || earlier(w.Commit)
	}
	known := map[piece]bool{}
	for key := range paid {
		known[key] = true
	}
	// A squash has no record of its own, and may hold work whose commits are gone.
	bill.Work = slices.Clone(bill.Work)
	for _, w := range h.work[session] {
		if !known[pieceOf(w.Work)] {
			bill.Work = append(bill.Work, w.Work)
		}
	}
	costs, rest := bill.shareOut()
	for _, w := range h.work[session] {
		if key := pieceOf(w.Work); !paid[key] {
			paid[key] = true
			h.Rows[w.Row].CostUSD += costs[key]
		}
	}
	return rest
}

// step is a call whose work was committed.
type step struct {
	asked, committed time.Time
	// lines has the size of its piece of each file.
	lines map[piece]int
	usd   float64
}

// steps returns the committed calls in order.
func (b Bill) steps() []*step {
	type holding struct {
		piece
		commit string
	}
	held := map[holding]int{}
	byCall := map[string]*step{}
	for _, w := range b.Work {
		key := pieceOf(w)
		committed := time.Unix(w.Time+1, 0) // Git keeps whole seconds.
		s := byCall[key.call]
		if s == nil {
			s = &step{committed: committed, lines: map[piece]int{}}
			byCall[key.call] = s
		}
		if committed.Before(s.committed) {
			s.committed = committed
		}
		s.asked = cmp.Or(b.Calls[key.call], s.committed)
		held[holding{key, w.Commit}] += w.Lines
		s.lines[key] = max(s.lines[key], held[holding{key, w.Commit}])
	}
	var steps []*step
	for _, call := range slices.Sorted(maps.Keys(byCall)) {
		steps = append(steps, byCall[call])
	}
	slices.SortStableFunc(steps, func(x, y *step) int { return x.asked.Compare(y.asked) })
	return steps
}

// shareOut gives a request to the next call that was committed. Those between a
// commit's last call and the commit itself, such as for running tests, go to that call.
func (b Bill) shareOut() (costs map[piece]float64, rest []Payment) {
	steps := b.steps()
	untimed := 0.0
	for _, payment := range b.Payments {
		next := sort.Search(len(steps), func(n int) bool { return !steps[n].asked.Before(payment.Time) })
		finishing := next > 0 && payment.Time.Before(steps[next-1].committed)
		if finishing && next < len(steps) {
			finishing = steps[next].asked.After(steps[next-1].committed)
		}
		switch {
		case payment.Time.IsZero() && len(steps) > 0:
			untimed += payment.USD
		case finishing:
			steps[next-1].usd += payment.USD
		case next < len(steps):
			steps[next].usd += payment.USD
		default:
			rest = append(rest, payment)
		}
	}
	all := 0
	for _, s := range steps {
		all += s.size()
	}
	costs = map[piece]float64{}
	for _, s := range steps {
		for key, lines := range s.lines {
			costs[key] = s.usd*float64(lines)/float64(s.size()) + untimed*float64(lines)/float64(all)
		}
	}
	return costs, rest
}

func (s *step) size() int {
	size := 0
	for _, lines := range s.lines {
		size += lines
	}
	return size
}
