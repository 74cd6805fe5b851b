package native

import (
	"slices"
	"time"

	"github.com/trace/trace/tracecore/agent"
)

// Timeline merges the calls of a session's several files.
type Timeline []timedCall

type timedCall struct {
	at   time.Time
	call agent.Call
}

// Add notes a call that ran.
func (t *Timeline) Add(at time.Time, call agent.Call) {
	*t = append(*t, timedCall{at, call})
}

// Calls returns the calls in the order of their times.
func (t Timeline) Calls() []agent.Call {
	slices.SortStableFunc(t, func(a, b timedCall) int { return a.at.Compare(b.at) })
	var calls []agent.Call
	for _, timed := range t {
		calls = append(calls, timed.call)
	}
	return calls
}
