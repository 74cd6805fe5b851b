package copilot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// fields are the members of a payload. Copilot spells them as toolName or as tool_name, and both become toolname.
type fields map[string]gjson.Result

func fieldsOf(object gjson.Result) fields {
	all := fields{}
	for key, value := range object.ForEach {
		all[strings.ToLower(strings.ReplaceAll(key.Str, "_", ""))] = value
	}
	return all
}

func (f fields) has(key string) bool { return f[key].Exists() }

// eventName works the event out from the members where the payload does not name it, as the CLI's do not.
func (f fields) eventName() string {
	switch {
	case f.has("hookeventname") || f.has("hookname"):
		return cmp.Or(f["hookeventname"].Str, f["hookname"].Str)
	case f.has("toolresult"):
		return "PostToolUse"
	case f.has("toolname") && f.has("error"):
		return "PostToolUseFailure"
	case f.has("toolname"):
		return "PreToolUse"
	case f.has("agentname") && f.has("stopreason"):
		return "SubagentStop"
	case f.has("agentname"):
		return "SubagentStart"
	case f.has("stopreason"):
		return "Stop"
	case f.has("prompt"):
		return "UserPromptSubmit"
	case f.has("source"):
		return "SessionStart"
	case f.has("trigger"):
		return "PreCompact"
	case f.has("reason"):
		return "SessionEnd"
	}
	return ""
}

func (provider) Decode(payload []byte, env tracecore.Env) (agent.Event, error) {
	document, err := native.Parse(payload)
	if err != nil {
		return agent.Event{}, fmt.Errorf("hook payload: %w", err)
	}
	f := fieldsOf(document)
	event := agent.Event{
		Name:       f.eventName(),
		Session:    f["sessionid"].Str,
		Subagent:   f["agentid"].Str,
		Cwd:        f["cwd"].Str,
		Home:       cmp.Or(env.Get("COPILOT_PROJECT_DIR"), f["cwd"].Str),
		Transcript: f["transcriptpath"].Str,
	}
	if event.Session == "" {
		return agent.Event{}, errors.New("hook payload: no session id")
	}
	if event.Subagent != "" && !isEditorLog(event.Transcript) {
		event.Session = rootOf(cmp.Or(f["parentagentid"].Str, event.Session), event.Subagent, env)
	}
	if event.Transcript == "" && !f.has("tooluseid") {
		event.Transcript = logOf(event.Session, env)
	}
	event.Kind = native.HookKind(event.Name)
	switch event.Kind {
	case agent.SessionStart:
		event.Start = agent.Startup
		if f["source"].Str == "resume" {
			event.Start = agent.Resume
		}
	case agent.Prompt, agent.TurnEnd:
		event.Prompt = f["prompt"].Str
		if event.Subagent != "" {
			event.Kind = agent.Ignored // A subagent has its own start and stop hooks as well.
		}
	case agent.BeforeTool, agent.AfterTool:
		addCall(&event, f, env)
	}
	return event, nil
}

func addCall(event *agent.Event, f fields, env tracecore.Env) {
	// VS Code adds a counter to the id that its log has.
	id, _, inEditor := strings.Cut(f["tooluseid"].Str, "__vscode-")
	input := f["toolargs"]
	if !input.Exists() {
		input = f["toolinput"]
	}
	call := newCall(id, f["toolname"].Str, input, event.Cwd)
	if call.Kind == agent.SkillCall {
		call.SkillDir = findSkill(arguments(input).Get("skill").Str, *event, env)
	}
	switch {
	case event.Kind == agent.BeforeTool:
		event.Model = latestModel(*event)
	case inEditor || isEditorLog(event.Transcript):
		// The editor may save the file some time after this hook.
		call.Background = call.Background || call.Kind == agent.FileCall
	default:
		result := fieldsOf(f["toolresult"])
		call.Failed = event.Name == "PostToolUseFailure" || result["resulttype"].Str == "failure"
		addOutcome(&call, result["textresultforllm"].Str)
	}
	event.Call = call
}

// cliReply is what the CLI reads. It ignores hookSpecificOutput.
type cliReply struct {
	Context  string `json:"additionalContext,omitempty"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

// Encode gives the CLI a notice as a progress line before the reply, the one form that it shows.
func (provider) Encode(event agent.Event, reply agent.Reply) []byte {
	if event.Kind == agent.Ignored || !strings.HasSuffix(event.Transcript, cliLog) {
		return native.PermissionReply(event, reply)
	}
	var out []byte
	if reply.Notice != "" {
		progress, _ := agent.Marshal(map[string]string{"type": "progress", "message": reply.Notice}) // Strings always encode.
		out = append(progress, '\n')
	}
	document := cliReply{Context: reply.Context}
	if event.Kind == agent.BeforeTool && reply.Deny != "" {
		document.Decision = "deny"
		document.Reason = reply.Deny
	}
	if document == (cliReply{}) {
		return out
	}
	encoded, _ := agent.Marshal(document)
	return slices.Concat(out, encoded)
}
