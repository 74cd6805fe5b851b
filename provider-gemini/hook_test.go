package gemini_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/trace/trace/tracecore/files"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func decode(t *testing.T, event, fields string, env ...string) agent.Event {
	t.Helper()
	decoded, err := provider.Decode(fmt.Appendf(nil, `{"session_id":"s","cwd":"/repo","hook_event_name":%q,%s}`, event, fields), env)
	require.NoError(t, err)
	return decoded
}

func TestHooksAndTheLogAgreeOnCallIDs(t *testing.T) {
	t.Parallel()
	calls, err := provider.(agent.CallLister).Calls(agenttest.Locate(t, provider, recorded), time.Time{})
	require.NoError(t, err)
	require.Len(t, calls, 8, "all but the failed edit")
	const input = `"tool_name":"run_shell_command","tool_input":{"wait_for_previous":true,"command":"sed -i \u0027s/beta/BETA/' notes.txt"}`
	assert.Equal(t, calls[2].ID, decode(t, "BeforeTool", input).Call.ID)
	assert.Equal(t, calls[2].ID, decode(t, "AfterTool", input).Call.ID)
	assert.NotEqual(t, calls[2].ID, calls[3].ID)
}

func TestFileCalls(t *testing.T) {
	t.Parallel()
	const response = `,"tool_response":{"returnDisplay":{"originalContent":"x\n"}}`
	for input, want := range map[string]agent.FileEdit{
		`"old_string":"x","new_string":"y","allow_multiple":true`:   {Replacements: []agent.Replacement{{Old: "x", New: "y", All: true}}},
		`"old_string":"","new_string":"y"`:                          {Content: new("y")},
		`"old_string":"x","new_string":"y","modified_by_user":true`: {},
	} {
		want.Path, want.Original = "/repo/a", new("x\n")
		assert.Equal(t, []agent.FileEdit{want}, decode(t, "AfterTool", `"tool_name":"replace","tool_input":{"file_path":"a",`+input+`}`+response).Call.Edits)
	}
}

func TestOtherCalls(t *testing.T) {
	t.Parallel()
	call := decode(t, "AfterTool", `"tool_name":"run_shell_command","tool_input":{"command":"x","dir_path":"sub","is_background":true},
		"tool_response":{"llmContent":"Output: oops\nExit Code: 3\nProcess Group PGID: 1"}`).Call
	assert.Equal(t, "/repo/sub true true", fmt.Sprint(call.Dir, " ", call.Failed, " ", call.Background))
	for tool, want := range map[string]string{"glob": "Glob", "grep_search": "Grep", "web_fetch": "WebFetch", "google_web_search": "WebSearch", "mcp_x": "mcp_x"} {
		assert.Equal(t, want, decode(t, "BeforeTool", `"tool_name":"`+tool+`"`).Call.Canonical)
	}
}

func TestSessionEvents(t *testing.T) {
	t.Parallel()
	assert.Empty(t, decode(t, "SessionStart", `"source":"resume","transcript_path":"/soon/gone.jsonl"`).Transcript)
	assert.Equal(t, agent.Ignored, decode(t, "PreCompress", `"trigger":"auto"`).Kind)
	assert.Equal(t, "gemini-2.5-flash", decode(t, "AfterAgent", fmt.Sprintf(`"transcript_path":%q`, recorded)).Model)
	_, _, ok := provider.(agent.ShellMarker).InShell(tracecore.Env{"GEMINI_CLI_IN_SHELL=1"})
	assert.True(t, ok)
}

func TestUnwrap(t *testing.T) {
	t.Parallel()
	for result, want := range map[string]string{
		"text\n\n\n<hook_context>hint</hook_context>":                                    "text\n",
		"<untrusted_context>\nOutput: text\nProcess Group PGID: 1\n</untrusted_context>": "text\n",
		"text\n": "",
	} {
		text, ok := provider.(agent.Unwrapper).Unwrap(result)
		assert.Equal(t, want, text)
		assert.Equal(t, want != "", ok)
	}
}

func TestOneRunUsesTheUsersOwnFolder(t *testing.T) {
	t.Parallel()
	home, scratch := files.Resolve(t.TempDir()), t.TempDir()
	kept := []string{".gemini/settings.json", ".gemini/extensions/mine/gemini-extension.json", ".agents/skills/s/SKILL.md"}
	for _, name := range kept {
		agenttest.Write(t, home, name, name)
	}
	launch, err := provider.Launch(agent.LaunchRequest{Args: []string{"gemini", "-e", "mine"}, Env: tracecore.Env{"HOME=" + home}, Scratch: scratch, Hook: []string{"/bin/trace-hook"}})
	require.NoError(t, err)
	assert.Equal(t, []string{"gemini", "--extensions=trace-run", "-e", "mine"}, launch.Args)
	linked := launch.Env.Get("GEMINI_CLI_HOME")
	for _, name := range kept {
		content, err := os.ReadFile(filepath.Join(linked, name))
		require.NoError(t, err)
		assert.Equal(t, name, string(content))
	}

	agenttest.Write(t, linked, ".gemini/oauth_creds.json", "a first login")
	chat := agenttest.Write(t, linked, ".gemini/tmp/p/chats/s.jsonl", "")
	event := decode(t, "AfterAgent", fmt.Sprintf(`"transcript_path":%q`, chat), launch.Env...)
	require.NoError(t, os.RemoveAll(scratch))
	assert.FileExists(t, event.Transcript)
	assert.FileExists(t, filepath.Join(home, ".gemini/oauth_creds.json"))
	assert.NoDirExists(t, filepath.Join(home, ".gemini/extensions/trace-run"))
}

func TestDiagnose(t *testing.T) {
	t.Parallel()
	site := agenttest.Install(t, provider)
	parent := filepath.Dir(site.Root)
	for rules, want := range map[string]string{
		`{}`: "not trusted",
		fmt.Sprintf(`{%q:"TRUST_FOLDER"}`, parent):                              "^$",
		fmt.Sprintf(`{%q:"TRUST_PARENT"}`, filepath.Join(parent, "other")):      "^$",
		fmt.Sprintf(`{%q:"DO_NOT_TRUST",%q:"TRUST_FOLDER"}`, site.Root, parent): "not trusted",
	} {
		agenttest.Write(t, site.Env.Home(), ".gemini/trustedFolders.json", rules)
		assert.Regexp(t, want, agenttest.Causes(t, provider, site), rules)
	}
	site.Env, site.Dir = site.Env.With("GEMINI_CLI_TRUST_WORKSPACE=true"), filepath.Join(site.Root, "sub")
	agenttest.Write(t, site.Env.Home(), ".gemini/settings.json", `{"hooksConfig":{"enabled":false,"disabled":["trace"]}} // off`)
	assert.Regexp(t, `^Hooks are switched off.*\nTrace's hook is switched off.*\n.*subfolder`, agenttest.Causes(t, provider, site))
}

func TestAToolThatIsNotKnownMayWrite(t *testing.T) {
	t.Parallel()
	for name, mayWrite := range map[string]bool{"mcp_files_write_file": true, "rewrite": true, "write_todos": false} {
		call := decode(t, "BeforeTool", fmt.Sprintf(`"tool_name":%q,"tool_input":{"text":"x"}`, name)).Call
		assert.Equal(t, mayWrite, call.MayWrite, name)
	}
}
