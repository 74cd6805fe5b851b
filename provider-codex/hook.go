package codex

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

func (provider) Decode(payload []byte, env tracecore.Env) (agent.Event, error) {
	event, fields, err := native.HookPayload(payload)
	if err != nil {
		return event, err
	}
	// In a subagent the path is that of the child's rollout.
	if event.Subagent != "" && !strings.Contains(filepath.Base(event.Transcript), event.Session) {
		event.Transcript = ""
	}
	event.Kind = native.HookKind(event.Name)
	event.Home = event.Cwd
	switch event.Kind {
	case agent.SessionStart:
		event.Start = agent.StartReason(fields["source"].Str)
	case agent.Prompt:
		event.Prompt = fields["prompt"].Str
		if dir := mentionedSkill(event.Prompt, event.Cwd, env); dir != "" {
			event.Call = agent.Call{Kind: agent.SkillCall, Canonical: "Skill", SkillDir: dir}
		}
	case agent.BeforeTool, agent.AfterTool:
		// Here cwd is the call's own folder, but the hook's shell starts in the session's.
		event.Home = cmp.Or(fields["workspace_cwd"].Str, env.Get("PWD"))
		// A patch inside a shell call goes by the id of that call, which gets no closing hook of its own.
		id := cmp.Or(fields["parent_tool_use_id"].Str, fields["tool_use_id"].Str)
		event.Call = newCall(id, fields["tool_name"].Str, fields["tool_input"], event.Cwd)
		if fields["tool_target_is_remote"].Bool() {
			event.Call.Kind = agent.OtherCall
			event.Call.Edits = nil
		}
		if status, reported := strings.CutPrefix(fields["tool_response"].Str, "Exit code: "); reported && event.Call.Kind == agent.FileCall {
			event.Call.Failed = !strings.HasPrefix(status, "0")
		}
	}
	return event, nil
}

func (provider) Encode(event agent.Event, reply agent.Reply) []byte {
	if event.Kind == agent.SessionEnd {
		return nil
	}
	return native.PermissionReply(event, reply)
}
