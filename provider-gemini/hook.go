package gemini

import (
	"cmp"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

func (provider) Decode(payload []byte, env tracecore.Env) (agent.Event, error) {
	event, fields, err := native.HookPayload(payload)
	if err != nil {
		return event, err
	}
	event.Home = cmp.Or(env.Get("GEMINI_PROJECT_DIR"), event.Cwd)
	if env.Get(homeVariable) != "" && event.Transcript != "" {
		event.Transcript = files.Resolve(event.Transcript) // The links of one run do not outlive it.
	}
	switch event.Name {
	case "SessionStart":
		event.Kind = agent.SessionStart
		event.Start = agent.StartReason(fields["source"].Str)
		if event.Start == agent.Resume {
			event.Transcript = "" // It names a file that is about to be deleted.
		}
	case "BeforeAgent":
		event.Kind = agent.Prompt
		event.Prompt = typedText(fields["prompt"].Str)
	case "BeforeTool", "AfterTool":
		event.Kind = agent.BeforeTool
		event.Call = newCall(fields["tool_name"].Str, fields["tool_input"], event.Cwd)
		if response := fields["tool_response"]; event.Name == "AfterTool" {
			event.Kind = agent.AfterTool
			event.Call.Failed = response.Get("error").IsObject()
			addOutcome(&event.Call, response.Get("llmContent").Str, response.Get("returnDisplay"))
		} else if event.Call.Kind == agent.FileCall || event.Call.Kind == agent.ShellCall {
			event.Model = latestModel(event.Transcript)
		}
	case "AfterAgent":
		event.Kind = agent.TurnEnd
		event.Model = latestModel(event.Transcript)
	case "SessionEnd":
		event.Kind = agent.SessionEnd
	}
	return event, nil
}

// latestModel looks at the last few kilobytes of the chat log, because no payload names the model.
func latestModel(transcript string) string {
	return native.Latest(transcript, func(record gjson.Result) string { return record.Get("model").Str })
}

func (provider) Encode(event agent.Event, reply agent.Reply) []byte {
	out := native.HookReply{SystemMessage: reply.Notice}
	switch event.Kind {
	case agent.Ignored:
		return nil
	case agent.SessionStart, agent.Prompt, agent.AfterTool:
		out.Specific.Context = reply.Context
	case agent.BeforeTool:
		if reply.Deny != "" {
			out.Decision = "deny"
			out.Reason = reply.Deny
		}
	}
	return out.Encode(event.Name)
}
