// Package lessons keeps coding agents from repeating their mistakes.
//
// Call [Serve] from an agent's hook, for every event. It returns the hints that
// match a tool call, once a session; refuses a call that matches a guard; and
// briefs each new session and subagent. It is cheap enough for every call, and
// links no secret scanner.
//
// Package mine finds new lessons in conversations, and package command is the
// command line that stores and reviews them.
package lessons

import (
	"context"

	"github.com/trace/trace/lessons/internal/serve"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
)

// Request is one hook event and its surroundings.
type Request struct {
	Event agent.Event
	Agent agent.Info
	// Used is how many bytes of the agent's ContextLimit the caller needs for itself.
	Used int
	// Root and Primary are the checkout whose team lessons apply, or "" outside one.
	Root, Primary string
	// Env locates the person's own lessons.
	Env tracecore.Env
	// StateDir is a private folder for a cache and for what each session has
	// seen. With "", it is a folder beside the person's own lessons.
	StateDir string
	// Read passes the conversation to emit. It is called only before a
	// compaction, for the handoff, and may be nil.
	Read func(emit func(agent.Entry) error) error
	// Scan is a command that mines lessons. If it is set, a session's startup
	// runs it in the background, at most once a day.
	Scan []string
}

// Result is what to tell the agent.
type Result struct {
	Reply agent.Reply
	Fired []Fired
}

// Fired is a hint that was shown, or a guard that refused the call.
type Fired struct {
	Slug    string
	Refused bool
	Text    string
}

// Serve answers one event. An error is for the log: it names what was skipped,
// such as a lesson file that does not parse, and the result is still valid.
func Serve(ctx context.Context, request Request) (Result, error) {
	answer, err := serve.Event(ctx, serve.Request(request))
	result := Result{Reply: answer.Reply}
	for _, shown := range answer.Shown {
		result.Fired = append(result.Fired, Fired{Slug: shown.Slug, Refused: answer.Reply.Deny != "", Text: shown.Text})
	}
	return result, err
}
