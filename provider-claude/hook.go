package claude

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

func (provider) Decode(payload []byte, env tracecore.Env) (agent.Event, error) {
	event, fields, err := native.HookPayload(payload)
	if isForeign(fields) {
		return agent.Event{}, agent.ErrForeign
	}
	if err != nil {
		return event, err
	}
	event.Home = env.Get("CLAUDE_PROJECT_DIR")
	event.Version = version(env)
	event.Kind = native.HookKind(event.Name)
	switch event.Kind {
	case agent.SessionStart:
		event.Start = agent.StartReason(fields["source"].Str)
	case agent.Prompt:
		event.Prompt = fields["prompt"].Str
		event.Finished = finishedCalls(event.Prompt)
		event.Call = typedSkill(event, env)
	case agent.BeforeTool, agent.AfterTool:
		event.Call = newCall(fields["tool_use_id"].Str, fields["tool_name"].Str, fields["tool_input"], event.Cwd)
		event.Call.Failed = event.Name == "PostToolUseFailure"
		event.Call.Duration = time.Duration(fields["duration_ms"].Int()) * time.Millisecond
		addOutcome(&event.Call, fields["tool_response"])
		if event.Call.Kind == agent.SkillCall {
			event.Call.SkillDir = findSkill(fields["tool_input"].Get("skill").Str, event, env)
		}
	case agent.SubagentEnd:
		if fields["agent_type"].Str == "" {
			event.Kind = agent.Ignored // Compaction ends like a subagent.
		}
	}
	return event, nil
}

func (provider) Encode(event agent.Event, reply agent.Reply) []byte {
	return native.PermissionReply(event, reply)
}

// isForeign recognises Cursor and Copilot, which run Claude Code's hooks too.
func isForeign(fields map[string]gjson.Result) bool {
	transcript := strings.ReplaceAll(fields["transcript_path"].Str, `\`, "/")
	inProjects := filepath.Base(filepath.Dir(filepath.Dir(transcript))) == "projects"
	return fields["cursor_version"].Exists() || fields["conversation_id"].Exists() || fields["sessionId"].Exists() ||
		strings.HasSuffix(transcript, "/events.jsonl") || (fields["timestamp"].Exists() && !inProjects)
}

// version reads AI_AGENT=claude-code_2-1-358_harness, since no payload has it.
func version(env tracecore.Env) string {
	rest, ours := strings.CutPrefix(env.Get("AI_AGENT"), name+"_")
	if !ours {
		return ""
	}
	digits, _, _ := strings.Cut(rest, "_")
	return strings.ReplaceAll(digits, "-", ".")
}

// finishedCalls lists the calls whose end a task notification announces.
func finishedCalls(prompt string) []string {
	notices := strings.Split(strings.TrimSpace(prompt), "<task-notification>")
	if notices[0] != "" {
		return nil
	}
	var calls []string
	for _, notice := range notices[1:] {
		id := native.Between(notice, "tool-use-id")
		if id == "" {
			id = native.Between(notice, "task-id") // It matches no call, but marks the prompt as nobody's.
		}
		if id != "" {
			calls = append(calls, id)
		}
	}
	return calls
}
