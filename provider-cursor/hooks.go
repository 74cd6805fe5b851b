package cursor

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

func (p provider) Decode(payload []byte, env tracecore.Env) (agent.Event, error) {
	record, err := native.Parse(payload)
	if err != nil {
		return agent.Event{}, err
	}
	event := agent.Event{Name: record.Get("hook_event_name").Str}
	event.Kind = kindOf(event.Name)
	if event.Kind == agent.Ignored {
		return event, nil
	}
	event.Session = firstText(record, "conversation_id", "session_id")
	event.Home = p.path("", cmp.Or(record.Get("workspace_roots.0").Str, env.Get("CURSOR_PROJECT_DIR")))
	event.Cwd = cmp.Or(p.path(event.Home, record.Get("cwd").Str), event.Home)
	event.Transcript = p.path("", record.Get("transcript_path").Str)
	event.Version = record.Get("cursor_version").Str
	event.Model = modelOf(record)
	event.Subagent = record.Get("subagent_id").Str
	if parent := record.Get("parent_conversation_id").Str; parent != "" && parent != event.Session {
		event.Session, event.Subagent, event.Transcript = parent, cmp.Or(event.Subagent, event.Session), ""
	}
	if event.Session == "" {
		return agent.Event{}, errors.New("the payload names no conversation")
	}
	if kept := p.detail(&event, record); kept.Kind != "" {
		if kept.Kind != keptSubagent {
			kept.Stream = event.Subagent
		}
		event.Keep = kept.encode()
	}
	return event, nil
}

func kindOf(event string) agent.EventKind {
	switch event {
	case "sessionStart":
		return agent.SessionStart
	case "beforeSubmitPrompt":
		return agent.Prompt
	case "preToolUse":
		return agent.BeforeTool
	case "postToolUse", "postToolUseFailure", "afterFileEdit":
		return agent.AfterTool
	case "afterAgentThought":
		return agent.Update
	case "subagentStart":
		return agent.SubagentStart
	case "subagentStop":
		return agent.SubagentEnd
	case "preCompact":
		return agent.BeforeCompact
	case "stop":
		return agent.TurnEnd
	case "sessionEnd":
		return agent.SessionEnd
	}
	return agent.Ignored
}

// detail fills in what is particular to the event, and returns what only this hook can see.
func (p provider) detail(event *agent.Event, record gjson.Result) keptRecord {
	switch event.Name {
	case "sessionStart":
		event.Start = agent.Startup
	case "beforeSubmitPrompt":
		event.Prompt = record.Get("prompt").Str
		return keptRecord{Kind: keptPrompt, Key: promptKey(event.Prompt), Model: event.Model}
	case "preToolUse", "postToolUse", "postToolUseFailure":
		return p.toolUse(event, record)
	case "afterFileEdit":
		event.Call = p.echo(event.Cwd, record)
	case "afterAgentThought":
		return keptRecord{Kind: keptThought, Text: record.Get("text").Str, Model: event.Model}
	case "subagentStart", "subagentStop":
		return keptRecord{
			Kind:       keptSubagent,
			ID:         event.Subagent,
			Type:       record.Get("subagent_type").Str,
			Text:       record.Get("description").Str,
			Transcript: p.path("", record.Get("agent_transcript_path").Str),
		}
	case "stop":
		return keptRecord{
			Kind:       keptTurn,
			ID:         record.Get("generation_id").Str,
			Model:      event.Model,
			Input:      record.Get("input_tokens").Int(),
			Output:     record.Get("output_tokens").Int(),
			CacheRead:  record.Get("cache_read_tokens").Int(),
			CacheWrite: record.Get("cache_write_tokens").Int(),
		}
	case "sessionEnd":
		return keptRecord{Kind: keptEnd, DurationMS: record.Get("duration_ms").Int()}
	}
	return keptRecord{}
}

func (p provider) toolUse(event *agent.Event, record gjson.Result) keptRecord {
	tool := record.Get("tool_name").Str
	input := record.Get("tool_input")
	call := p.describe(tool, input, event.Cwd)
	// Cursor's id can hold a line break, and an edit shares it with its inner read.
	call.ID = callID(tool, cmp.Or(record.Get("tool_use_id").Str, input.Raw))
	call.Failed = event.Name == "postToolUseFailure"
	call.Duration = time.Duration(record.Get("duration").Float() * float64(time.Millisecond))
	output := firstText(record, "tool_output", "error_message")
	call.Background = call.Kind == agent.ShellCall && gjson.Valid(output) && gjson.Get(output, "shell_id").Exists()
	event.Call = call
	kept := keptRecord{Kind: keptCall, ID: call.ID, Key: callKey(call)}
	if kept.Key == "" {
		return keptRecord{}
	}
	if event.Kind == agent.AfterTool {
		kept.Kind = keptResult
		kept.Text = output
		kept.Failed = call.Failed
	}
	return kept
}

// echo reads the report that follows every write, also one whose tool hooks did not fire.
func (p provider) echo(cwd string, record gjson.Result) agent.Call {
	edit := agent.FileEdit{Path: p.path(cwd, record.Get("file_path").Str)}
	edits := record.Get("edits")
	for _, item := range edits.Array() {
		edit.Replacements = append(edit.Replacements, agent.Replacement{Old: item.Get("old_string").Str, New: item.Get("new_string").Str})
	}
	call := agent.Call{Kind: agent.FileCall, Tool: "afterFileEdit", Canonical: "Edit", Echo: true, Path: edit.Path}
	call.ID = callID(call.Tool, record.Get("generation_id").Str, edit.Path, edits.Raw)
	if edit.Path != "" {
		call.Edits = []agent.FileEdit{edit}
	}
	return call
}

// modelOf returns "" in Auto mode, where most events say "default".
func modelOf(record gjson.Result) string {
	if model := firstText(record, "model_id", "model"); model != "default" {
		return model
	}
	return ""
}

func firstText(record gjson.Result, fields ...string) string {
	for _, field := range fields {
		if text := record.Get(field).Str; text != "" {
			return text
		}
	}
	return ""
}

const (
	relay     = "Begin your next reply by showing the user this note from Trace, as it is:\n"
	relayRoom = 1_000
)

// Encode says nothing before a tool unless it refuses the call, so that the user's permission rules decide.
func (provider) Encode(event agent.Event, reply agent.Reply) []byte {
	var out map[string]string
	switch {
	case event.Kind == agent.BeforeTool && reply.Deny != "":
		out = map[string]string{"permission": "deny", "user_message": reply.Deny, "agent_message": reply.Deny}
	case event.Kind == agent.BeforeCompact && reply.Notice != "":
		out = map[string]string{"user_message": reply.Notice}
	case event.Call.Echo || reply.Context+reply.Notice == "":
		return nil
	case event.Kind == agent.SessionStart, event.Kind == agent.Prompt, event.Kind == agent.AfterTool:
		text := reply.Context
		if reply.Notice != "" {
			text = strings.TrimSpace(relay + reply.Notice + "\n\n" + text)
		}
		out = map[string]string{"additional_context": text}
	default:
		return nil
	}
	data, _ := agent.Marshal(out) // Strings always encode.
	return data
}
