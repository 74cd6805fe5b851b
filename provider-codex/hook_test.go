package codex_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func decode(t *testing.T, event, fields string, env ...string) agent.Event {
	t.Helper()
	decoded, err := provider.Decode(fmt.Appendf(nil, `{"session_id":"root","cwd":"/repo","hook_event_name":%q,%s}`, event, fields), env)
	require.NoError(t, err)
	return decoded
}

func tool(name, command string) string {
	return fmt.Sprintf(`"tool_use_id":"t","tool_name":%q,"tool_input":{"command":%q}`, name, command)
}

const addFile = "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\n"

func TestAPatchInAShellCall(t *testing.T) {
	t.Parallel()
	for command, path := range map[string]string{
		"apply_patch <<'EOF'\n" + addFile + "EOF\n":                "/repo/a",
		"cd '../b c' && apply_patch <<END\n" + addFile + "END":     "/b c/a",
		"apply_patch <<EOF\n" + addFile + "EOF\nmake":              "",
		"apply_patch <<EOF\n" + addFile + "EOF\ncat >b <<EOF\nEOF": "",
		"make && apply_patch <<EOF\n" + addFile + "EOF":            "",
		"cat <<EOF\n" + addFile + "EOF":                            "",
	} {
		call := decode(t, "PreToolUse", tool("Bash", command)).Call
		assert.Equal(t, path, call.Path, command)
		assert.Equal(t, path == "", call.Kind == agent.ShellCall, command)
	}
	nested := decode(t, "PostToolUse", tool("apply_patch", addFile)+`,"parent_tool_use_id":"outer","tool_response":"Exit code: 1\n"`).Call
	assert.Equal(t, "outer", nested.ID)
	assert.True(t, nested.Failed)
	assert.Empty(t, decode(t, "PreToolUse", tool("apply_patch", addFile)+`,"tool_target_is_remote":true`).Call.Edits)
}

func TestEventsNameTheRootSession(t *testing.T) {
	t.Parallel()
	assert.Empty(t, decode(t, "SubagentStart", `"agent_id":"kid","transcript_path":"/r/rollout-kid.jsonl"`).Transcript)
	assert.Equal(t, "/r/rollout-root.jsonl", decode(t, "SubagentStop", `"agent_id":"kid","transcript_path":"/r/rollout-root.jsonl"`).Transcript)
	assert.Equal(t, "/start", decode(t, "PreToolUse", tool("Bash", "ls"), "PWD=/start").Home)
}

func TestSkillFolders(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "/repo/.agents/skills/greet", decode(t, "PreToolUse", tool("Bash", "sed -n 1,99p '.agents/skills/greet/SKILL.md'")).Call.SkillDir)
	assert.Empty(t, decode(t, "PreToolUse", tool("Bash", "cat > .agents/skills/greet/SKILL.md")).Call.SkillDir)
	home := t.TempDir()
	file := agenttest.Write(t, home, ".codex/skills/tidy-up/SKILL.md", "")
	assert.Equal(t, filepath.Dir(file), decode(t, "UserPromptSubmit", `"prompt":"For $5 or $X, use $tidy-up."`, "HOME="+home).Call.SkillDir)
}

func TestAPersonsCommandIsNotTheAgents(t *testing.T) {
	t.Parallel()
	env := tracecore.Env{"CODEX_SESSION_ID=s"}
	_, _, ok := provider.(agent.ShellMarker).InShell(env)
	assert.False(t, ok)
	assert.Equal(t, "s t true\n", fmt.Sprintln(provider.(agent.ShellMarker).InShell(env.With("CODEX_TOOL_CALL_ID=t"))))
}

func TestUnwrap(t *testing.T) {
	t.Parallel()
	for result, want := range map[string]string{
		"Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\ntext\n":            "text\n",
		"Script completed\nWall time 0.6 seconds\nOutput:\n\n" + `{"chunk_id":"1","output":"text\n"}`: "text\n",
		`{"output":"text\n","metadata":{"exit_code":0}}`:                                              "text\n",
		"A file\nOutput:\nof its own":                                                                 "",
	} {
		text, ok := provider.(agent.Unwrapper).Unwrap(result)
		assert.Equal(t, want, text)
		assert.Equal(t, want != "", ok)
	}
}

func TestLaunchFlags(t *testing.T) {
	t.Parallel()
	launch := func(args ...string) (agent.Launch, error) {
		return provider.Launch(agent.LaunchRequest{Args: args, Hook: []string{`/it's "here"/trace-hook`, "codex"}})
	}
	launched, err := launch("codex", "exec", "-c", "model=m", "hello")
	require.NoError(t, err)
	assert.Equal(t, []string{"codex", "exec", "-c"}, launched.Args[:3], "beside the user's own")
	overrides := slices.DeleteFunc(launched.Args, func(arg string) bool { return !strings.HasPrefix(arg, "hooks.") })
	var parsed struct{ Hooks map[string]any }
	require.NoError(t, toml.Unmarshal([]byte(strings.Join(overrides, "\n")), &parsed))
	assert.Len(t, parsed.Hooks["state"], len(parsed.Hooks)-1, "each hook has its trust")

	_, err = launch("codex", "--config=hooks.Stop=[]")
	assert.ErrorContains(t, err, "hooks.Stop")
}

// The hashes come from Codex itself. If one changes, every user must review that hook again.
func TestDiagnose(t *testing.T) {
	t.Parallel()
	site := agenttest.Install(t, provider)
	assert.Regexp(t, `(?s)is not trusted.*SessionStart, UserPromptSubmit`, agenttest.Causes(t, provider, site))

	// Codex made the stored hashes for the hooks of an earlier release, which stay trusted.
	installed, err := os.ReadFile(filepath.Join(site.Root, ".codex/hooks.json"))
	require.NoError(t, err)
	agenttest.Write(t, site.Root, ".codex/hooks.json", regexp.MustCompile(`\^\(.*\$`).ReplaceAllString(string(installed), "Bash|apply_patch"))
	stored, err := os.ReadFile("testdata/trust.toml")
	require.NoError(t, err)
	trust := strings.ReplaceAll(string(stored), "/home/dev/project", site.Root)
	for config, want := range map[string]string{
		trust:                                    `^$`,
		trust + "enabled = false\n":              `^Trace's hooks for \w+ are switched off`,
		trust + "[features]\nhooks = false\n":    `^Hooks are switched off`,
		strings.Replace(trust, "sha256:", "", 1): `^Trace's hooks for \w+ are not trusted`,
		"\n[projects":                            `config.toml: line 2`,
	} {
		agenttest.Write(t, site.Env.Home(), ".codex/config.toml", config)
		assert.Regexp(t, want, agenttest.Causes(t, provider, site))
	}

	site.Primary = t.TempDir()
	agenttest.Write(t, site.Primary, ".codex/hooks.json", `{"version":1,"hooks":{},}`)
	assert.Regexp(t, `(?s)linked worktree.*"version"`, agenttest.Causes(t, provider, site))
}

func TestAToolThatIsNotKnownMayWrite(t *testing.T) {
	t.Parallel()
	for name, mayWrite := range map[string]bool{"mcp__files__write_file": true, "js_repl": true, "update_plan": false} {
		call := decode(t, "PreToolUse", fmt.Sprintf(`"tool_name":%q,"tool_input":{"text":"x"}`, name)).Call
		assert.Equal(t, mayWrite, call.MayWrite, name)
	}
}
