package copilot_test

import (
	"fmt"
	"testing"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These payloads and files are composed, not recorded.
const editorLog = "GitHub.copilot-chat/transcripts/s.jsonl"

func editorPayload(event, tool, input string) []byte {
	return fmt.Appendf(nil, `{"hook_event_name":%q,"session_id":"s","cwd":"/p","transcript_path":"/w/`+editorLog+
		`","tool_name":%q,"tool_input":%s,"tool_use_id":"c1__vscode-17"}`, event, tool, input)
}

func TestEditsInVSCodeMayLandLate(t *testing.T) {
	t.Parallel()
	text := "x"
	replace := agent.Replacement{Old: "x", New: "y"}
	const one = `{"filePath":"/p/a","oldString":"x","newString":"y"}`
	for _, c := range []struct {
		tool, input string
		want        agent.FileEdit
	}{
		{"create_file", `{"filePath":"/p/a","content":"x"}`, agent.FileEdit{Content: &text}},
		{"replace_string_in_file", one, agent.FileEdit{Replacements: []agent.Replacement{replace}}},
		{"multi_replace_string_in_file", `{"replacements":[` + one + "," + one + `]}`, agent.FileEdit{Replacements: []agent.Replacement{replace, replace}}},
		{"insert_edit_into_file", `{"filePath":"/p/a","code":"y"}`, agent.FileEdit{Replacements: []agent.Replacement{{New: "y"}}}},
		{"apply_patch", `{"input":"*** Begin Patch\n*** Delete File: /p/a\n*** End Patch"}`, agent.FileEdit{Delete: true}},
	} {
		event, err := provider.Decode(editorPayload("PostToolUse", c.tool, c.input), nil)
		require.NoError(t, err)
		c.want.Path = "/p/a"
		assert.Equal(t, []agent.FileEdit{c.want}, event.Call.Edits, c.tool)
		assert.Equal(t, []any{"c1", true}, []any{event.Call.ID, event.Call.Background}, c.tool)
	}
}

func TestASessionInVSCode(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	log := agenttest.Write(t, dir, editorLog, `{"type":"session.start","data":{"sessionId":"s","vscodeVersion":"1.126"}}
{"type":"user.message","data":{"content":"Write it"}}
{"type":"assistant.message","data":{"toolRequests":[{"toolCallId":"c1","name":"create_file","arguments":"{\"filePath\":\"/p/a\",\"content\":\"x\"}"}]}}
{"type":"tool.execution_complete","data":{"toolCallId":"c1","success":true}}
`)
	agenttest.Write(t, dir, "chatSessions/s.jsonl", `{"kind":0,"v":{"requests":[{"modelId":"copilot/auto"}]}}
{"kind":1,"k":["requests",0,"result"],"v":{"metadata":{"promptTokens":10,"outputTokens":1,"resolvedModel":"a"}}}
{"kind":2,"k":["requests"],"v":[{"modelId":"copilot/undone","result":{"metadata":{"promptTokens":7}}}]}
{"kind":2,"k":["requests"],"i":1,"v":[{"modelId":"copilot/b"}]}
{"kind":1,"k":["requests",1,"result"],"v":{"metadata":{"promptTokens":20,"outputTokens":2}}}
{"kind":1,"k":["requests",9,"result"],"v":{}}
`)
	transcript := agenttest.Locate(t, provider, log)
	agenttest.Run(t, agenttest.Suite{
		Provider: provider,
		Payloads: [][]byte{editorPayload("PreToolUse", "run_in_terminal", `{"command":"ls"}`), []byte(`{"hookEventName":"SessionStart","sessionId":"s"}`)},
		Sessions: []agenttest.Session{{
			Name: "composed", Transcript: transcript,
			Tokens: map[string]agent.Tokens{"a": {Input: 10, Output: 1}, "b": {Input: 20, Output: 2}},
		}},
	})
	entries, _ := agenttest.Read(t, provider, transcript)
	assert.Equal(t, "c1", agenttest.Messages(entries, agent.MainStream)[1].Body.Content[0].ID)
}

func TestSessionsOfBothPrograms(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	cli := agenttest.Write(t, home, ".copilot/session-state/c/events.jsonl", `{"type":"session.start","data":{"context":{"cwd":"/p"}}}`)
	editor := agenttest.Write(t, home, ".config/Code/User/workspaceStorage/h/"+editorLog, "{}")
	agenttest.Write(t, home, ".config/Code/User/workspaceStorage/h/workspace.json", `{"folder":"file:///my%20work"}`)
	sessions, err := provider.(agent.SessionLister).Sessions(t.Context(), tracecore.Env{"HOME=" + home})
	require.NoError(t, err)
	assert.Equal(t, []agent.Session{
		{ID: "c", Agent: "copilot", Transcript: cli, Home: "/p"},
		{ID: "s", Agent: "copilot", Transcript: editor, Home: "/my work"},
	}, sessions)
}
