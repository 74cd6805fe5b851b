package claude_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func decode(t *testing.T, event, fields string, env ...string) agent.Event {
	t.Helper()
	decoded, err := provider.Decode(fmt.Appendf(nil, `{"session_id":"s","cwd":"/repo","hook_event_name":%q,%s}`, event, fields), env)
	require.NoError(t, err)
	return decoded
}

func TestFileCalls(t *testing.T) {
	t.Parallel()
	const edit = `"tool_name":"Edit","tool_input":{"file_path":"a","old_string":"x","new_string":"y","replace_all":true}`
	for fields, want := range map[string]agent.FileEdit{
		`"tool_name":"Write","tool_input":{"file_path":"/repo/b/../a","content":""}`: {Content: new("")},
		edit + `,"tool_response":{"originalFile":"x\n"}`:                             {Original: new("x\n"), Replacements: []agent.Replacement{{Old: "x", New: "y", All: true}}},
		edit + `,"tool_response":{"originalFile":"x\n","userModified":true}`:         {Original: new("x\n")},
		`"tool_name":"MultiEdit","tool_input":{"file_path":"a","edits":[{"old_string":"1","new_string":"2"},{"old_string":"3"}]}`: {
			Replacements: []agent.Replacement{{Old: "1", New: "2"}, {Old: "3"}},
		},
		`"tool_name":"NotebookEdit","tool_input":{"notebook_path":"a","new_source":"x\ny"}`: {Replacements: []agent.Replacement{{New: `"source": "x\ny"`}}},
	} {
		want.Path = "/repo/a"
		assert.Equal(t, []agent.FileEdit{want}, decode(t, "PostToolUse", fields).Call.Edits, fields)
	}
}

func TestShellCalls(t *testing.T) {
	t.Parallel()
	const bash = `"tool_use_id":"t","tool_name":"Bash","tool_input":{"command":"make"}`
	event := decode(t, "PostToolUseFailure", bash+`,"duration_ms":47`, "CLAUDE_PROJECT_DIR=/start", "AI_AGENT=claude-code_2-1-358_harness")
	assert.Equal(t, agent.Event{
		Kind: agent.AfterTool, Name: "PostToolUseFailure", Session: "s", Home: "/start", Cwd: "/repo", Version: "2.1.358",
		Call: agent.Call{ID: "t", Kind: agent.ShellCall, Tool: "Bash", Canonical: "Bash", Command: "make", Dir: "/repo", Failed: true, Duration: 47 * time.Millisecond},
	}, event)
	assert.True(t, decode(t, "PostToolUse", bash+`,"tool_response":{"backgroundTaskId":"b1"}`).Call.Background)
	assert.Equal(t, agent.OtherCall, decode(t, "PreToolUse", `"tool_name":"mcp__x","tool_input":{"command":[1],"file_path":{}}`).Call.Kind)
	assert.Equal(t, "/repo", decode(t, "PreToolUse", `"tool_name":"Grep","tool_input":{}`).Call.Path)
}

func TestTaskNotificationsFinishCalls(t *testing.T) {
	t.Parallel()
	notice := func(id string) string {
		return "<task-notification><task-id>b</task-id><tool-use-id>" + id + "</tool-use-id></task-notification>\n"
	}
	for prompt, want := range map[string][]string{
		notice("t1") + notice("t2"): {"t1", "t2"},
		notice(""):                  {"b"},
		"What is " + notice("t1"):   nil,
	} {
		assert.Equal(t, want, decode(t, "UserPromptSubmit", fmt.Sprintf(`"prompt":%q`, prompt)).Finished)
	}
	assert.Equal(t, agent.Ignored, decode(t, "SubagentStop", `"agent_id":"a","agent_type":""`).Kind, "compaction")
}

func TestOtherAgentsPayloadsAreForeign(t *testing.T) {
	t.Parallel()
	for _, payload := range []string{
		"\xef\xbb\xbf" + `{"session_id":"s","hook_event_name":"preToolUse","cursor_version":"3"}`,
		`{"sessionId":"s","toolName":"bash"}`,
		`{"session_id":"s","hook_event_name":"Stop","transcript_path":"C:\\u\\session-state\\s\\events.jsonl"}`,
		`{"session_id":"s","hook_event_name":"Stop","timestamp":"2026-01-01T00:00:00Z"}`,
	} {
		_, err := provider.Decode([]byte(payload), nil)
		assert.ErrorIs(t, err, agent.ErrForeign, payload)
	}
	assert.Equal(t, agent.TurnEnd, decode(t, "Stop", `"timestamp":1,"transcript_path":"/h/.claude/projects/p/s.jsonl"`).Kind)
}

func TestSkillFolders(t *testing.T) {
	t.Parallel()
	home, project, plugin := t.TempDir(), t.TempDir(), t.TempDir()
	agenttest.Write(t, home, ".claude/plugins/installed_plugins.json", fmt.Sprintf(`{"plugins":{"kit@market":[{"installPath":%q}]}}`, plugin))
	env := []string{"HOME=" + home, "CLAUDE_PROJECT_DIR=" + filepath.Join(project, "sub")}
	for skill, file := range map[string]string{
		"mine":     agenttest.Write(t, home, ".claude/skills/mine/SKILL.md", ""),
		"ours":     agenttest.Write(t, project, ".claude/skills/ours/SKILL.md", ""),
		"kit:tidy": agenttest.Write(t, plugin, "skills/tidy/SKILL.md", ""),
	} {
		call := decode(t, "PostToolUse", fmt.Sprintf(`"tool_name":"Skill","tool_input":{"skill":%q}`, skill), env...).Call
		assert.Equal(t, filepath.Dir(file), call.SkillDir)
		assert.Equal(t, filepath.Dir(file), decode(t, "UserPromptSubmit", `"prompt":"/`+skill+` now"`, env...).Call.SkillDir)
	}
	assert.Zero(t, decode(t, "UserPromptSubmit", `"prompt":"/../skills/mine"`, env...).Call)
}

func TestReplies(t *testing.T) {
	t.Parallel()
	reply := agent.Reply{Notice: "n", Context: "c", Deny: "d"}
	assert.JSONEq(t, `{"systemMessage":"n","hookSpecificOutput":{"hookEventName":"PreToolUse","additionalContext":"c",
		"permissionDecision":"deny","permissionDecisionReason":"d"}}`, string(provider.Encode(decode(t, "PreToolUse", `"x":1`), reply)))
	assert.JSONEq(t, `{"systemMessage":"n"}`, string(provider.Encode(decode(t, "Stop", `"x":1`), reply)))
	assert.Nil(t, provider.Encode(decode(t, "PreToolUse", `"x":1`), agent.Reply{}))
}

func TestLaunchKeepsTheUsersSettings(t *testing.T) {
	t.Parallel()
	const own = `{"model":"mine","hooks":{"Stop":[{"hooks":[{"command":"my hook"}]}]}}`
	dir := t.TempDir()
	agenttest.Write(t, dir, "own.json", own)
	launch := func(args ...string) (agent.Launch, error) {
		return provider.Launch(agent.LaunchRequest{Args: append([]string{"npx", "@anthropic-ai/claude-code@2.1.0"}, args...), Dir: dir, Scratch: t.TempDir(), Hook: []string{"/bin/trace-hook"}})
	}
	for _, flags := range [][]string{{"--settings", "own.json"}, {"--settings", "{}", "--settings=" + own}} {
		launched, err := launch(append(flags, "--", "--settings")...)
		require.NoError(t, err)
		path := launched.Args[3]
		assert.Equal(t, []string{"--settings", path, "--", "--settings"}, launched.Args[2:])
		merged, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Regexp(t, `(?s)"model":"mine".*my hook.*/bin/trace-hook`, string(merged))
	}
	for _, flags := range [][]string{{"--settings"}, {"--settings", "missing.json"}, {"--settings={,"}} {
		_, err := launch(flags...)
		assert.ErrorContains(t, err, "--settings")
	}
}

func TestDiagnose(t *testing.T) {
	t.Parallel()
	site := agenttest.Install(t, provider)
	assert.Empty(t, agenttest.Causes(t, provider, site))
	agenttest.Write(t, site.Env.Home(), ".claude/settings.json", `{"disableAllHooks":true}`)
	assert.Contains(t, agenttest.Causes(t, provider, site), "disableAllHooks")
	agenttest.Write(t, site.Root, ".claude/settings.local.json", `{"disableAllHooks":false}`)
	assert.Regexp(t, `^[^\n]*subfolder[^\n]*$`, agenttest.Causes(t, provider, site))
}

func TestInShell(t *testing.T) {
	t.Parallel()
	session, _, ok := provider.(agent.ShellMarker).InShell(tracecore.Env{"CLAUDE_CODE_SESSION_ID=s"})
	assert.True(t, ok)
	assert.Equal(t, "s", session)
	_, _, ok = provider.(agent.ShellMarker).InShell(tracecore.Env{"CLAUDE_PROJECT_DIR=/repo"})
	assert.False(t, ok)
}

func TestUnwrap(t *testing.T) {
	t.Parallel()
	for result, want := range map[string]string{
		"1\t# Spec\n2\t\n3\t\tx\n4\t":                                "# Spec\n\n\tx\n",
		"     1→a\n     2→b\n\n<system-reminder>x</system-reminder>": "a\nb",
		"2\tpart of a file":                                          "",
		"1\ta\n2\n\n<system-reminder>x</system-reminder>":            "a\n",
		"1":         "",
		"12 apples": "",
	} {
		text, ok := provider.(agent.Unwrapper).Unwrap(result)
		assert.Equal(t, want, text)
		assert.Equal(t, want != "", ok)
	}
}

func TestAToolThatIsNotKnownMayWrite(t *testing.T) {
	t.Parallel()
	for name, mayWrite := range map[string]bool{"mcp__files__write_file": true, "Rewrite": true, "TodoWrite": false} {
		call := decode(t, "PreToolUse", fmt.Sprintf(`"tool_name":%q,"tool_input":{"text":"x"}`, name)).Call
		assert.Equal(t, mayWrite, call.MayWrite, name)
	}
}
