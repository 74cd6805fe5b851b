package wire

import "github.com/trace/trace/tracecore/agent"

// Empty is the reply that says nothing.
const Empty = "{}"

// Format returns the one document that the platform accepts as a reply.
func Format(input Input, reply agent.Reply, seen string) string {
	event := "PreToolUse"
	switch {
	case input.Event.Kind == agent.SessionStart:
		event = "SessionStart"
	case input.Event.Kind == agent.SubagentStart:
		event = "SubagentStart"
	case input.Platform == Gemini:
		event = "AfterTool"
	}
	out := map[string]any{}
	switch {
	case reply.Deny != "" && input.Platform == Gemini:
		out["decision"], out["reason"] = "deny", reply.Deny
	case reply.Deny != "":
		out["hookSpecificOutput"] = map[string]any{"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reply.Deny}
	case reply.Context != "":
		out["hookSpecificOutput"] = map[string]any{"hookEventName": event, "additionalContext": reply.Context}
	}
	// Codex drops a whole reply that has a key which it does not know.
	if seen != "" && input.Platform == Claude {
		out["env"] = map[string]any{"LESSONS_SEEN": seen}
	}
	if len(out) == 0 {
		return Empty
	}
	data, _ := agent.Marshal(out) // maps of strings always encode
	return string(data)
}
