package past

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
)

// Request is one that a session paid for.
type Request struct {
	*agent.Response
	Session *Session
}

// AllRequests returns the requests of many sessions. One that was copied into a resumed or
// forked session counts once, for the session that made it. It returns what it
// could read also with an error about the rest. Progress is told of each session, by several goroutines.
func AllRequests(ctx context.Context, sessions []Session, env tracecore.Env, progress func()) ([]Request, error) {
	// A provider may keep a database open for as long as the context lasts.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	bySession := make([][]agent.Response, len(sessions))
	failures := make([]error, len(sessions))
	Each(ctx, len(sessions), func(n int) {
		s := sessions[n]
		transcript, done, err := s.Open(ctx, env)
		defer done()
		if err == nil {
			bySession[n], err = Requests(ctx, s.Provider, transcript)
		}
		if err != nil {
			failures[n] = fmt.Errorf("session %s of %s is left out: %w", s.ID, s.Agent, err)
		}
		progress()
	})
	var all []Request
	places := map[string]int{}
	for n, responses := range bySession {
		for i := range responses {
			request := Request{&responses[i], &sessions[n]}
			at, seen := places[request.ID]
			switch {
			case !seen || request.ID == "":
				places[request.ID] = len(all)
				all = append(all, request)
			case request.outranks(all[at]):
				all[at] = request
			}
		}
	}
	return slices.Clip(all), cmp.Or(ctx.Err(), errors.Join(failures...))
}

// outranks prefers the fuller of two copies, and then the original.
func (r Request) outranks(other Request) bool {
	if r.Tokens.Output != other.Tokens.Output {
		return r.Tokens.Output > other.Tokens.Output
	}
	return other.Copied && !r.Copied
}
