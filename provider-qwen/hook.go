package qwen

import (
	"cmp"
	"strings"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

func (provider) Decode(payload []byte, env tracecore.Env) (agent.Event, error) {
	event, fields, err := native.HookPayload(payload)
	if err != nil {
		return event, err
	}
	event.Home = cmp.Or(env.Get("QWEN_PROJECT_DIR"), event.Cwd)
	event.Kind = native.HookKind(event.Name)
	switch event.Kind {
	case agent.SessionStart:
		event.Start = agent.StartReason(fields["source"].Str)
	case agent.Prompt:
		typed, _, _ := strings.Cut(fields["prompt"].Str, referencesMark)
		event.Prompt = cmp.Or(fields["submitted_prompt"].Str, typed)
		if event.Prompt == "" {
			event.Kind = agent.Ignored // The hook fires again after each batch of results.
		}
	case agent.BeforeTool, agent.AfterTool:
		// Only tool_call_id is the transcript's.
		id := cmp.Or(fields["tool_call_id"].Str, fields["tool_use_id"].Str)
		event.Call = newCall(id, fields["tool_name"].Str, fields["tool_input"], event.Cwd)
		event.Call.Failed = event.Name == "PostToolUseFailure"
		event.Call.Duration = time.Duration(fields["duration_ms"].Int()) * time.Millisecond
		response := fields["tool_response"]
		addOutcome(&event.Call, firstText(response.Get("llmContent")), response.Get("returnDisplay"))
		if event.Kind == agent.AfterTool {
			event.Model = latestModel(event)
		}
	}
	return event, nil
}

// firstText reads content that is a string or a list of parts.
func firstText(content gjson.Result) string {
	return cmp.Or(content.Str, content.Get("0.text").Str)
}

// latestModel reads the chat, because only a session's start names the model. Before a tool, the chat may lag.
func latestModel(event agent.Event) string {
	return native.Latest(event.Transcript, func(record gjson.Result) string {
		response := apiResponse(record)
		if response.Get("subagent_id").Str != event.Subagent {
			return ""
		}
		return response.Get("model").Str
	})
}

// Encode has the model pass a notice on, except at the end of a turn: only there does Qwen Code show one.
func (provider) Encode(event agent.Event, reply agent.Reply) []byte {
	if reply.Notice != "" && event.Kind != agent.TurnEnd {
		reply.Context = strings.TrimSpace("Repeat this message from Trace to the user, word for word:\n" + reply.Notice + "\n\n" + reply.Context)
	}
	return native.PermissionReply(event, reply)
}
