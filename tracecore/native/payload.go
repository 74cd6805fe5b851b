package native

import (
	"errors"
	"fmt"

	"github.com/trace/trace/tracecore/agent"
	"github.com/tidwall/gjson"
)

// HookPayload reads the fields that go with [HookReply] into an event, and
// returns all fields for the rest. They come also with the error for an object
// that names no event or session, which may be another agent's.
func HookPayload(payload []byte) (agent.Event, map[string]gjson.Result, error) {
	document, err := Parse(payload)
	if err != nil {
		return agent.Event{}, nil, fmt.Errorf("hook payload: %w", err)
	}
	fields := document.Map()
	event := agent.Event{
		Name:       fields["hook_event_name"].Str,
		Session:    fields["session_id"].Str,
		Subagent:   fields["agent_id"].Str,
		Cwd:        fields["cwd"].Str,
		Transcript: fields["transcript_path"].Str,
		Model:      fields["model"].Str,
	}
	if event.Name == "" || event.Session == "" {
		return agent.Event{}, fields, errors.New("hook payload: no hook_event_name or session_id")
	}
	return event, fields, nil
}
