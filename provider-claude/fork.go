package claude

import (
	"context"
	"errors"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// forkPoint returns the time before which rows are copies of a parent session's, or zero.
//
// A fork keeps the times of the rows that it copies but names no parent. Its
// own file gives it away, so the parent's need not exist. Where it does not,
// the hooks tell.
func forkPoint(ctx context.Context, transcript agent.Transcript) time.Time {
	var search forkSearch
	if main, found := native.Find(transcript.Sources, mainSource); found {
		_ = native.Each(ctx, main, &agent.Summary{}, search.visit) // The reading proper reports any fault.
	}
	// What came after the first hook is the session's own, whatever the file suggests.
	seen := transcript.Session.FirstSeen
	if (search.point.IsZero() && transcript.Session.Forked) || (!seen.IsZero() && seen.Before(search.point)) {
		return seen
	}
	return search.point
}

var errDecided = errors.New("the fork point is known")

type forkSearch struct {
	created time.Time // of the first queued row that has a time
	copying bool      // the current turn is a copy
	point   time.Time
}

func (s *forkSearch) visit(_ []byte, row gjson.Result) error {
	at := native.Time(row.Get("timestamp"))
	kind := row.Get("type").Str
	// A call's row is written at once, and can overtake the earlier rows that are still queued.
	if s.created.IsZero() && kind != "call-started" {
		s.created = at
	}
	if at.IsZero() || (kind != agent.User && kind != agent.Assistant) {
		return nil
	}
	// A copied prompt gets the id of the fork's first prompt, but keeps that of its turn.
	if turn := row.Get("turnPromptId").Str; turn != "" {
		s.copying = turn != row.Get("promptId").Str
	}
	switch {
	case kind == agent.Assistant && at.Before(s.created):
		s.point = s.created
		return errDecided
	case s.copying || row.Get("forkedFrom").Exists():
		if end := at.Add(time.Nanosecond); end.After(s.point) {
			s.point = end
		}
	case kind == agent.Assistant || !s.point.IsZero():
		return errDecided
	}
	return nil
}
