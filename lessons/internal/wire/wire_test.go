package wire

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/lessons/internal/text"
	"github.com/trace/trace/tracecore/agent"
)

func TestParse(t *testing.T) {
	t.Parallel()
	event := Parse([]byte(`{"tool_name":"Bash","tool_input":{"command":"ls"},"session_id":"s","agent_id":"a","cwd":"/w"}`), "", "").Event
	assert.Equal(t, agent.Event{Kind: agent.BeforeTool, Session: "s", Subagent: "a", Cwd: "/w", Call: agent.Call{Tool: "Bash", Canonical: "Bash", Command: "ls"}}, event)

	event = Parse([]byte(`{"tool_name":"Read","tool_input":{"file_path":"/a"}}`), "", "").Event
	assert.Equal(t, agent.Event{Kind: agent.BeforeTool, Subagent: "main", Call: agent.Call{Tool: "Read", Canonical: "Read", Path: "/a"}}, event, "session and cwd default to empty")

	event = Parse([]byte(`{"tool_name":"Task"}`), "", "").Event
	assert.Equal(t, agent.Call{Tool: "Task", Canonical: "Agent"}, event.Call, "another tool matches only a lesson that names it")

	for _, payload := range []string{"{", "", "null", "[]", `{"tool_input":{}}`, `{"tool_name":7}`, `{"hook_event_name":"Stop"}`} {
		assert.Equal(t, agent.Ignored, Parse([]byte(payload), "", "").Event.Kind, payload)
	}
	for name, kind := range map[string]agent.EventKind{"session-start": agent.SessionStart, "SubagentStart": agent.SubagentStart, "pre-compact": agent.BeforeCompact} {
		assert.Equal(t, kind, Parse(nil, "", name).Event.Kind)
	}
}

func TestToolNames(t *testing.T) {
	t.Parallel()
	for platform, names := range map[string]map[string]string{
		Codex:  {"shell": "Bash", "Bash": "Bash", "read_file": "Read", "apply_patch": "Edit", "write_file": "Write", "find_files": "Glob", "x": "x"},
		Gemini: {"run_shell_command": "Bash", "read_file": "Read", "replace_in_file": "Edit", "replace": "Edit", "write_file": "Write", "glob": "Glob"},
		Claude: {"MultiEdit": "Edit", "NotebookEdit": "Edit", "PowerShell": "Bash", "TodoWrite": "TodoWrite"},
	} {
		for name, want := range names {
			assert.Equal(t, want, Parse([]byte(`{"tool_name":"`+name+`"}`), platform, "").Event.Call.Canonical)
		}
	}
	assert.Equal(t, Codex, Parse([]byte(`{"turn_id":"1"}`), "", "").Platform)
	assert.Equal(t, Gemini, Parse([]byte(`{"hook_event_name":"AfterTool"}`), "", "").Platform)
}

func TestCodexArguments(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "a && b", text.Command([]any{"bash", "-lc", "a && b"}))
	assert.Equal(t, `git commit -m "a b"`, text.Command([]any{"git", "commit", "-m", "a b"}))
	edits := Parse([]byte(`{"tool_name":"apply_patch","cwd":"/w","tool_input":{"path":"x","command":["apply_patch","*** Add File: a\n+b\n"]}}`), Codex, "").Event.Call.Edits
	require.Len(t, edits, 1)
	assert.Equal(t, "b\n", *edits[0].Content)
}

func TestFormat(t *testing.T) {
	t.Parallel()
	const context = `"hookSpecificOutput":{"hookEventName":"PreToolUse","additionalContext":"c"}`
	claude, hint := Input{Platform: Claude}, agent.Reply{Context: "c"}
	assert.Equal(t, "{}", Format(claude, agent.Reply{}, ""))
	assert.JSONEq(t, `{`+context+`,"env":{"LESSONS_SEEN":"a,b"}}`, Format(claude, hint, "a,b"))
	assert.JSONEq(t, `{`+context+`}`, Format(claude, hint, ""))
	assert.JSONEq(t, `{"env":{"LESSONS_SEEN":"a"}}`, Format(claude, agent.Reply{}, "a"))
	assert.JSONEq(t, `{`+context+`}`, Format(Input{Platform: Codex}, hint, "a"))
	assert.JSONEq(t, `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"r"}}`, Format(claude, agent.Reply{Deny: "r"}, ""))
	assert.JSONEq(t, `{"decision":"deny","reason":"r"}`, Format(Input{Platform: Gemini}, agent.Reply{Deny: "r"}, ""))
	for kind, name := range map[agent.EventKind]string{agent.SessionStart: "SessionStart", agent.SubagentStart: "SubagentStart", agent.AfterTool: "AfterTool"} {
		assert.Contains(t, Format(Input{Platform: Gemini, Event: agent.Event{Kind: kind}}, hint, ""), `"hookEventName":"`+name+`"`)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"tool_name":"shell","tool_input":{"command":["a",1]}}`, Codex)
	f.Fuzz(func(t *testing.T, payload, platform string) {
		input := Parse([]byte(payload), platform, "")
		assert.True(t, json.Valid([]byte(Format(input, agent.Reply{Context: input.Event.Call.Command}, payload))))
	})
}
