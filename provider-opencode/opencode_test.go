package opencode_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	opencode "github.com/trace/trace/provider-opencode"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func toolPayload(event, tool, input string) []byte {
	return fmt.Appendf(nil, `{"version":1,"event":%q,"session":"s","home":"/p","call":{"id":"c","tool":%q,"input":%s}}`, event, tool, input)
}

func payloads() [][]byte {
	return [][]byte{
		[]byte(`{"version":1,"event":"session-start","session":"s","home":"/p","start":"startup"}`),
		[]byte(`{"version":1,"event":"prompt","session":"s","home":"/p","prompt":"hi","keep":[{"version":1,"session":"s","busy":true}]}`),
		toolPayload("before-tool", "write", `{"filePath":"a","content":"x"}`),
		toolPayload("after-tool", "write", `{"filePath":"a","content":"x"}`),
		toolPayload("before-tool", "shell", `{"command":"ls"}`),
		toolPayload("after-tool", "shell", `{"command":"ls"}`),
		[]byte(`{"version":1,"event":"turn-end","session":"s","home":"/p"}`),
	}
}

func FuzzDecode(f *testing.F) { agenttest.FuzzDecode(f, opencode.New(), payloads()...) }

func TestDecodeCalls(t *testing.T) {
	t.Parallel()
	text := "x"
	whole := []agent.FileEdit{{Path: "/p/a", Content: &text}}
	for _, c := range []struct {
		input string
		want  agent.Call
	}{
		{`{"filePath":"a","content":"x"}`, agent.Call{Tool: "write", Kind: agent.FileCall, Canonical: "Write", Path: "/p/a", Edits: whole}},
		{`{"path":"/p/a","oldString":"","newString":"x"}`, agent.Call{Tool: "edit", Kind: agent.FileCall, Canonical: "Edit", Path: "/p/a", Edits: whole}},
		{`{"path":"a","oldString":"x","newString":"y","replaceAll":true}`, agent.Call{
			Tool: "edit", Kind: agent.FileCall, Canonical: "Edit", Path: "/p/a",
			Edits: []agent.FileEdit{{Path: "/p/a", Replacements: []agent.Replacement{{Old: "x", New: "y", All: true}}}},
		}},
		{`{"patchText":"*** Begin Patch\n*** Update File: a\n*** Move to: b\n*** End Patch"}`, agent.Call{
			Tool: "apply_patch", Kind: agent.FileCall, Canonical: "Edit", Edits: []agent.FileEdit{{Path: "/p/a", MoveTo: "/p/b"}},
		}},
		{`{"command":"ls"}`, agent.Call{Tool: "bash", Kind: agent.ShellCall, Canonical: "Bash", Command: "ls", Dir: "/p"}},
		{`{"command":"ls","workdir":"d","background":true}`, agent.Call{Tool: "shell", Kind: agent.ShellCall, Canonical: "Bash", Command: "ls", Dir: "/p/d", Background: true}},
		{`{"path":"a"}`, agent.Call{Tool: "read", Kind: agent.ReadCall, Canonical: "Read", Path: "/p/a"}},
		{`{"path":"d"}`, agent.Call{Tool: "grep", Kind: agent.ReadCall, Canonical: "Grep", Path: "/p/d"}},
		{`{}`, agent.Call{Tool: "glob", Kind: agent.ReadCall, Canonical: "Glob"}},
		{`{"id":"go"}`, agent.Call{Tool: "skill", Kind: agent.SkillCall, Canonical: "Skill"}},
		{`{}`, agent.Call{Tool: "subagent", Canonical: "Agent"}},
		{`{}`, agent.Call{Tool: "webfetch", Canonical: "WebFetch"}},
		{`"text"`, agent.Call{Tool: "db_query", Canonical: "db_query", MayWrite: true, Input: []string{"text"}}},
	} {
		event, err := opencode.New().Decode(toolPayload("before-tool", c.want.Tool, c.input), nil)
		require.NoError(t, err)
		c.want.ID = "c"
		assert.Equal(t, c.want, event.Call)
	}
}

func TestUnwrapTakesOnlyWholeReads(t *testing.T) {
	t.Parallel()
	const envelope = "<path>/p/a</path>\n<type>file</type>\n<content>\n"
	for result, want := range map[string]string{
		envelope + "1: a\n2: \n3: 4: b\n\n(End of file - total 3 lines)\n</content>": "a\n\n4: b\n",
		envelope + "2: b\n\n(End of file - total 2 lines)\n</content>":               "",
		envelope + "1: a\n\n(Showing lines 1-1 of 2.)\n</content>":                   "",
		envelope + "1: a\n\n(End of file - total 1 lines)\n</content>\n\nA hint":     "",
		"Read file /p/a, lines 1-2\n1: a\n2: ":                                       "a\n\n",
		"Read file /p/a, lines 1-1\n1: a\n[Output truncated.]":                       "",
		"1: a": "",
	} {
		text, ok := opencode.New().(agent.Unwrapper).Unwrap(result)
		assert.Equal(t, want, text, result)
		assert.Equal(t, want != "", ok, result)
	}
}

func TestInShellPrefersTheRootSession(t *testing.T) {
	t.Parallel()
	marker := opencode.New().(agent.ShellMarker)
	session, call, ok := marker.InShell(tracecore.Env{"OPENCODE_SESSION_ID=child", "TRACE_OPENCODE_SESSION=root", "TRACE_OPENCODE_CALL=c"})
	assert.Equal(t, []any{"root", "c", true}, []any{session, call, ok})
	_, _, ok = marker.InShell(tracecore.Env{"OPENCODE=1"})
	assert.False(t, ok, "a person's terminal inside OpenCode has this too")
}

// standIn puts a script named opencode on PATH. Its tests are not parallel: a
// process started elsewhere could still hold the new script open for writing.
func standIn(t *testing.T, version, script string) tracecore.Env {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	dir := t.TempDir()
	content := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = --version ] && echo '%s' && exit\n%s\n", version, script)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "opencode"), []byte(content), 0o700))
	return tracecore.Env{"PATH=" + dir}
}

func TestLaunch(t *testing.T) {
	one, two := standIn(t, "1.19.5", ""), standIn(t, "opencode v2.2.5", "")
	for _, c := range []struct {
		env        tracecore.Env
		args, want []string
		fault      string
	}{
		{env: one, args: []string{"opencode", "run", "hi"}, want: []string{"opencode", "run", "hi"}},
		{env: one, args: []string{"./wrapper"}, want: []string{"./wrapper"}},
		{env: two, args: []string{"opencode"}, want: []string{"opencode", "--standalone"}},
		{env: two, args: []string{"opencode", "run", "--", "--pure"}, want: []string{"opencode", "run", "--standalone", "--", "--pure"}},
		{env: two, args: []string{"opencode", "--standalone"}, want: []string{"opencode", "--standalone"}},
		{env: two, args: []string{"opencode", "serve"}, want: []string{"opencode", "serve"}},
		{env: two, args: []string{"./wrapper"}, fault: "does not name opencode"},
		{env: two, args: []string{"opencode", "--server=x"}, fault: "already running"},
		{env: one, args: []string{"opencode", "--pure"}, fault: "leave it out"},
		{env: one.With("OPENCODE_CONFIG_CONTENT={"), args: []string{"opencode"}, fault: "repair or unset"},
		{env: one.With(`OPENCODE_CONFIG_CONTENT={"plugin":1}`), args: []string{"opencode"}, fault: "not a list"},
	} {
		launch, err := opencode.New().Launch(agent.LaunchRequest{Args: c.args, Env: c.env, Scratch: t.TempDir()})
		if c.fault != "" {
			assert.ErrorContains(t, err, c.fault)
		} else if assert.NoError(t, err) {
			assert.Equal(t, c.want, launch.Args)
		}
	}
}

func TestLaunchKeepsTheUsersInlineConfiguration(t *testing.T) {
	t.Parallel()
	scratch := t.TempDir()
	env := tracecore.Env{`OPENCODE_CONFIG_CONTENT={"model": "m", /* mine */ "plugin": ["own",]}`, "PWD=/stale"}
	launch, err := opencode.New().Launch(agent.LaunchRequest{Args: []string{"opencode"}, Env: env, Dir: "/p", Scratch: filepath.Join(scratch, "a b")})
	require.NoError(t, err)
	assert.JSONEq(t, `{"model":"m","plugin":["own","file://`+scratch+`/a%20b/trace-plugin"]}`, launch.Env.Get("OPENCODE_CONFIG_CONTENT"))
	assert.Equal(t, "/p", launch.Env.Get("PWD"))
	assert.FileExists(t, filepath.Join(scratch, "a b", "trace-plugin", "index.ts"))
}

func TestDiagnose(t *testing.T) {
	diagnose := func(env tracecore.Env) []agent.Problem {
		return opencode.New().(agent.Diagnoser).Diagnose(t.Context(), agent.Site{Env: env})
	}
	assert.Empty(t, diagnose(standIn(t, "1.19.5", "")))
	problems := diagnose(standIn(t, "opencode v2.2.5", "").With("OPENCODE_PURE=1"))
	require.Len(t, problems, 2)
	assert.Equal(t, "Unset OPENCODE_PURE.", problems[0].Fix)
	assert.True(t, problems[1].Advisory)
}
