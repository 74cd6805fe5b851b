package stats

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/attribution"
)

func TestEachRequestIsChargedOnce(t *testing.T) {
	t.Parallel()
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	first := attribution.Work{Commit: "first", Time: 20, Path: "a", Call: "one", Lines: 100}
	second := attribution.Work{Commit: "second", Time: 40, Path: "b", Call: "two", Lines: 1}
	restOfFirst := attribution.Work{Commit: "second", Time: 40, Path: "a", Call: "one", Lines: 5}
	bill := Bill{
		Payments: []Payment{{at(10), 1}, {at(15), 2}, {at(25), 4}, {at(50), 8}},
		Calls:    map[string]time.Time{"one": at(10), "two": at(30)},
		Work:     []attribution.Work{first, second, restOfFirst},
	}
	costOf := func(before string, work ...attribution.Work) float64 {
		h := History{Rows: make([]Row, 1), work: map[string][]rowWork{}}
		for _, w := range work {
			h.work["s"] = append(h.work["s"], rowWork{Work: w})
		}
		rest := h.Charge("s", bill, func(commit string) bool { return commit == before })
		assert.Equal(t, []Payment{{at(50), 8}}, rest)
		return h.Rows[0].CostUSD
	}
	assert.InDelta(t, 3, costOf("", first), 1e-9)
	assert.InDelta(t, 4, costOf("first", second, restOfFirst), 1e-9)
	assert.InDelta(t, 7, costOf("", bill.Work...), 1e-9)
}
