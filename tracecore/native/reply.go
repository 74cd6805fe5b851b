package native

import "github.com/trace/trace/tracecore/agent"

// HookReply is the reply document that several agents share. Each accepts only some fields, at some events.
type HookReply struct {
	SystemMessage string     `json:"systemMessage,omitempty"`
	Decision      string     `json:"decision,omitempty"`
	Reason        string     `json:"reason,omitempty"`
	Specific      HookOutput `json:"hookSpecificOutput,omitzero"`
}

// HookOutput is the part of a [HookReply] that depends on the event.
type HookOutput struct {
	Event    string `json:"hookEventName"`
	Context  string `json:"additionalContext,omitempty"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

// Encode returns the document for the named event, or nil when it says nothing.
func (r HookReply) Encode(event string) []byte {
	if r == (HookReply{}) {
		return nil
	}
	if r.Specific != (HookOutput{}) {
		r.Specific.Event = event
	}
	data, _ := agent.Marshal(r)
	return data
}

// PermissionReply encodes a reply for an agent that refuses a call through
// permissionDecision. Context is left out at events that take none, where it
// would void the whole reply.
func PermissionReply(event agent.Event, reply agent.Reply) []byte {
	out := HookReply{SystemMessage: reply.Notice}
	switch event.Kind {
	case agent.Ignored:
		return nil
	case agent.SessionStart, agent.Prompt, agent.BeforeTool, agent.AfterTool, agent.SubagentStart:
		out.Specific.Context = reply.Context
	}
	if event.Kind == agent.BeforeTool && reply.Deny != "" {
		out.Specific.Decision = "deny"
		out.Specific.Reason = reply.Deny
	}
	return out.Encode(event.Name)
}

// HookKind translates the event names that go with [PermissionReply].
func HookKind(name string) agent.EventKind {
	switch name {
	case "SessionStart":
		return agent.SessionStart
	case "UserPromptSubmit":
		return agent.Prompt
	case "PreToolUse":
		return agent.BeforeTool
	case "PostToolUse", "PostToolUseFailure":
		return agent.AfterTool
	case "SubagentStart":
		return agent.SubagentStart
	case "SubagentStop":
		return agent.SubagentEnd
	case "PreCompact":
		return agent.BeforeCompact
	case "Stop":
		return agent.TurnEnd
	case "SessionEnd":
		return agent.SessionEnd
	}
	return agent.Ignored
}
