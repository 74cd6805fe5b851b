package qwen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	qwen "github.com/trace/trace/provider-qwen"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const recorded = "testdata/chats/recorded.jsonl"

var provider = qwen.New()

func TestConformance(t *testing.T) {
	t.Parallel()
	agenttest.Run(t, agenttest.Suite{
		Provider:     provider,
		Payloads:     agenttest.Lines(t, "testdata/hooks.jsonl"),
		UserSettings: map[string]string{".qwen/settings.json": "{\n  // ours\n  \"ui\": {\"theme\": \"dark\"}\n}\n"},
		Command:      []string{"qwen", "-p", "hello"},
		Sessions: []agenttest.Session{{
			Name:       "recorded",
			Transcript: agenttest.Locate(t, provider, recorded),
			Tokens: map[string]agent.Tokens{
				"qwen3-coder-plus": {Input: 13091, Output: 1391 + 481, CacheRead: 260910},
				"qwen3-max":        {Input: 1014, Output: 114 + 44, CacheRead: 20140},
			},
			Tools: map[string]int{"write_file": 2, "read_file": 2, "edit": 3, "run_shell_command": 5, "skill": 1, "agent": 1},
		}},
	})
}

func TestTheRecordedSession(t *testing.T) {
	t.Parallel()
	transcript := agenttest.Locate(t, provider, recorded)
	entries, summary := agenttest.Read(t, provider, transcript)
	assert.Equal(t, "Build a greeting script like @shot.png SCN:main", agenttest.Prompts(entries)[0])
	assert.Equal(t, []agent.Subagent{{ID: "general-purpose-call_7_0", Type: "general-purpose", Description: "Write a note"}}, summary.Subagents)
	require.Len(t, summary.Skills, 1)
	assert.Equal(t, "/home/dev/project/.qwen/skills/greet", summary.Skills[0].Dir)
	for _, entry := range entries {
		assert.NotContains(t, string(entry.JSON), "originalContent")
	}

	calls, err := provider.(agent.CallLister).Calls(transcript, time.Time{})
	require.NoError(t, err)
	failed := map[string]bool{}
	for _, call := range calls {
		failed[call.ID] = call.Failed
	}
	assert.NotContains(t, failed, "call_4_0", "an edit that found nothing")
	assert.True(t, failed["call_5_0"], "a command that exited with 3")
	assert.Contains(t, failed, "call_8_0", "the subagent's write")
}

func decode(t *testing.T, members string) agent.Event {
	t.Helper()
	event, err := provider.Decode(fmt.Appendf(nil, `{"session_id":"s","cwd":"/p",%s}`, members), nil)
	require.NoError(t, err)
	return event
}

func TestOnlyATypedPromptIsAPrompt(t *testing.T) {
	t.Parallel()
	assert.Equal(t, agent.Ignored, decode(t, `"hook_event_name":"UserPromptSubmit","prompt":""`).Kind)
	assert.Equal(t, "see @a", decode(t, `"hook_event_name":"UserPromptSubmit","prompt":"see @a and more","submitted_prompt":"see @a"`).Prompt)
}

func TestCalls(t *testing.T) {
	t.Parallel()
	call := func(tool, input string) agent.Call {
		return decode(t, fmt.Sprintf(`"hook_event_name":"PreToolUse","tool_use_id":"x","tool_call_id":"c","tool_name":%q,"tool_input":%s`, tool, input)).Call
	}
	edit := call("tool_call", `{"name":"edit","arguments":{"file_path":"a","old_string":"x","new_string":"y","replace_all":true}}`)
	assert.Equal(t, "c", edit.ID)
	assert.Equal(t, []agent.FileEdit{{Path: "/p/a", Replacements: []agent.Replacement{{Old: "x", New: "y", All: true}}}}, edit.Edits)
	assert.Equal(t, []agent.FileEdit{{Path: "/p/a"}}, call("write_file", `{"file_path":"a","content":"x","modified_by_user":true}`).Edits)
	shell := call("run_shell_command", `{"command":"make","directory":"d","is_background":true}`)
	assert.Equal(t, []any{"/p/d", true}, []any{shell.Dir, shell.Background})
	assert.Equal(t, []string{"text"}, call("mcp__files__put", `{"body":"text"}`).Input)
	assert.False(t, call("todo_write", `{}`).Writes())
	assert.Equal(t, "/p/d", call("grep_search", `{"path":"d"}`).Path)
}

func TestTheModelComesFromTheChat(t *testing.T) {
	t.Parallel()
	path, err := filepath.Abs(recorded)
	require.NoError(t, err)
	assert.Equal(t, "qwen3-max", decode(t, fmt.Sprintf(`"hook_event_name":"PostToolUse","transcript_path":%q`, path)).Model)
}

func TestInShell(t *testing.T) {
	t.Parallel()
	session, _, ok := provider.(agent.ShellMarker).InShell(tracecore.Env{"QWEN_CODE=1", "QWEN_CODE_SESSION_ID=s"})
	assert.Equal(t, []any{"s", true}, []any{session, ok})
}

func TestOneRunKeepsTheMachinesDefaults(t *testing.T) {
	t.Parallel()
	env := tracecore.Env{"QWEN_CODE_SYSTEM_DEFAULTS_PATH=" + agenttest.Write(t, t.TempDir(), "defaults.json", `{"theme":"dark"}`)}
	launch, err := provider.Launch(agent.LaunchRequest{Args: []string{"qwen"}, Env: env, Hook: []string{"/bin/trace-hook"}, Scratch: t.TempDir()})
	require.NoError(t, err)
	defaults, err := os.ReadFile(launch.Env.Get("QWEN_CODE_SYSTEM_DEFAULTS_PATH"))
	require.NoError(t, err)
	assert.Regexp(t, `(?s)"dark".*trace-hook`, string(defaults))
}

func TestDiagnose(t *testing.T) {
	t.Parallel()
	site := agenttest.Install(t, provider)
	assert.Empty(t, agenttest.Causes(t, provider, site))
	agenttest.Write(t, site.Env.Home(), ".qwen/settings.json", `{"security":{"folderTrust":{"enabled":true}},"disableAllHooks":true}`)
	site.Dir = filepath.Join(site.Root, "sub")
	assert.Regexp(t, `(?s)not trusted.*switched off.*subfolder`, agenttest.Causes(t, provider, site))
	agenttest.Write(t, site.Env.Home(), ".qwen/trustedFolders.json", fmt.Sprintf(`{%q:"TRUST_FOLDER"}`, site.Root))
	assert.NotContains(t, agenttest.Causes(t, provider, site), "not trusted")
}

func FuzzDecode(f *testing.F) {
	agenttest.FuzzDecode(f, provider, agenttest.Lines(f, "testdata/hooks.jsonl")...)
}

func FuzzRead(f *testing.F) {
	agenttest.FuzzRead(f, provider, "main.jsonl", agenttest.Lines(f, recorded)...)
}

func TestSessions(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	chat := agenttest.Write(t, home, ".qwen/projects/-p/chats/s.jsonl", `{"sessionId":"s","cwd":"/p"}`)
	agenttest.Write(t, home, ".qwen/projects/-p/chats/empty.jsonl", "")
	sessions, err := provider.(agent.SessionLister).Sessions(t.Context(), tracecore.Env{"HOME=" + home})
	require.NoError(t, err)
	assert.Equal(t, []agent.Session{{ID: "s", Agent: "qwen", Transcript: chat, Home: "/p"}}, sessions)
}
