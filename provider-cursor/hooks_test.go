package cursor

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/trace/trace/tracecore/hookfile"
)

const hooksFixture = "testdata/hooks.jsonl"

func decode(t *testing.T, p agent.Provider, fields string) agent.Event {
	t.Helper()
	event, err := p.Decode([]byte("\ufeff{\"conversation_id\":\"s\","+fields+"}"), tracecore.Env{"CURSOR_PROJECT_DIR=/p"})
	require.NoError(t, err)
	return event
}

func decodeAll(t *testing.T, path string) []agent.Event {
	t.Helper()
	var events []agent.Event
	for _, payload := range agenttest.Lines(t, path) {
		event, err := New().Decode(payload, nil)
		require.NoError(t, err)
		events = append(events, event)
	}
	return events
}

func FuzzDecode(f *testing.F) { agenttest.FuzzDecode(f, New(), agenttest.Lines(f, hooksFixture)...) }

func TestDecodeCalls(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		input string
		want  agent.Call
	}{
		{`{"path":"a"}`, agent.Call{Tool: "Delete", Canonical: "Delete", Kind: agent.FileCall, Path: "/p/a", Edits: []agent.FileEdit{{Path: "/p/a", Delete: true}}}},
		{`{"filePath":"a","old_string":"x","new_string":"y"}`, agent.Call{
			Tool: "StrReplace", Canonical: "Edit", Kind: agent.FileCall, Path: "/p/a",
			Edits: []agent.FileEdit{{Path: "/p/a", Replacements: []agent.Replacement{{Old: "x", New: "y"}}}},
		}},
		{`"*** Begin Patch\n*** Update File: a\n*** Move to: b\n*** End Patch"`, agent.Call{Tool: "ApplyPatch", Canonical: "Edit", Kind: agent.FileCall, Edits: []agent.FileEdit{{Path: "/p/a", MoveTo: "/p/b"}}}},
		{`{"patch":"*** Delete File: a"}`, agent.Call{Tool: "ApplyPatch", Canonical: "Edit", Kind: agent.FileCall, Edits: []agent.FileEdit{{Path: "/p/a", Delete: true}}}},
		{`{"command":"ls","working_directory":"d"}`, agent.Call{Tool: "Shell", Canonical: "Bash", Kind: agent.ShellCall, Command: "ls", Dir: "/p/d"}},
		{`{"file_path":"/s/go/SKILL.md"}`, agent.Call{Tool: "Read", Canonical: "Read", Kind: agent.ReadCall, Path: "/s/go/SKILL.md", SkillDir: "/s/go"}},
		{`{"target_directory":"d"}`, agent.Call{Tool: "Glob", Canonical: "Glob", Kind: agent.ReadCall, Path: "/p/d"}},
		{`{}`, agent.Call{Tool: "MCP:query", Canonical: "MCP:query", MayWrite: true}},
	} {
		call := decode(t, New(), `"hook_event_name":"preToolUse","workspace_roots":[],"tool_name":"`+c.want.Tool+`","tool_input":`+c.input).Call
		assert.NotEmpty(t, call.ID)
		c.want.ID = call.ID
		assert.Equal(t, c.want, call)
	}
}

func TestAWriteHasOneCallAndOneEcho(t *testing.T) {
	t.Parallel()
	events := decodeAll(t, hooksFixture)
	before, echo, after := events[3].Call, events[4].Call, events[5].Call
	assert.Equal(t, "y\n", *before.Edits[0].Content)
	assert.Equal(t, before.ID, after.ID)
	assert.Equal(t, 1500*time.Microsecond, after.Duration)
	assert.Equal(t, []bool{false, true, false}, []bool{before.Echo, echo.Echo, after.Echo})
	assert.Equal(t, []agent.FileEdit{{Path: "/p/a", Replacements: []agent.Replacement{{Old: "x", New: "y"}}}}, echo.Edits)
}

func TestRecordedCalls(t *testing.T) {
	t.Parallel()
	ids := map[string]int{}
	for _, event := range decodeAll(t, agenttest.Shared(t, "samples/cursor/hooks-headless-file-edit.jsonl")) {
		if event.Call.ID != "" && !event.Call.Echo {
			ids[event.Call.ID]++
		}
	}
	assert.Len(t, ids, 5, "an edit's inner read has an id of its own")
	for id, hooks := range ids {
		assert.Equal(t, 2, hooks, id)
	}
	shell := decodeAll(t, agenttest.Shared(t, "samples/cursor/hooks-headless-subagent-shell.jsonl"))[4].Call
	assert.True(t, shell.Background)
	assert.Equal(t, "/home/dev/project", shell.Dir)
}

func TestWindowsPaths(t *testing.T) {
	t.Parallel()
	for _, path := range []string{`/e:/Work/a.go`, `e:\\Work\\a.go`, `E:/Work/x/../a.go`} {
		event := decode(t, provider{windows: true}, `"hook_event_name":"afterFileEdit","workspace_roots":["/e:/Work/"],"file_path":"`+path+`"`)
		assert.Equal(t, `E:\Work`, event.Home)
		assert.Equal(t, `E:\Work\a.go`, event.Call.Edits[0].Path)
	}
	assert.Equal(t, "/e:/Work", provider{}.path("", "/e:/Work"), "elsewhere that is a folder's name")
}

func TestAPayloadThatNamesAParentBelongsToIt(t *testing.T) {
	t.Parallel()
	event := decode(t, New(), `"hook_event_name":"preToolUse","tool_name":"Shell","parent_conversation_id":"root","transcript_path":"/t/s.jsonl"`)
	assert.Equal(t, []string{"root", "s", ""}, []string{event.Session, event.Subagent, event.Transcript})
}

func TestEncode(t *testing.T) {
	t.Parallel()
	all := agent.Reply{Notice: "n", Context: "c", Deny: "d"}
	for _, c := range []struct {
		event agent.Event
		reply agent.Reply
		want  string
	}{
		{agent.Event{Kind: agent.BeforeTool}, all, `{"agent_message":"d","permission":"deny","user_message":"d"}`},
		{agent.Event{Kind: agent.BeforeTool}, agent.Reply{Notice: "n", Context: "c"}, ""},
		{agent.Event{Kind: agent.SessionStart}, all, `{"additional_context":"Begin your next reply by showing the user this note from Trace, as it is:\nn\n\nc"}`},
		{agent.Event{Kind: agent.AfterTool}, agent.Reply{Context: "c"}, `{"additional_context":"c"}`},
		{agent.Event{Kind: agent.AfterTool, Call: agent.Call{Echo: true}}, all, ""},
		{agent.Event{Kind: agent.BeforeCompact}, all, `{"user_message":"n"}`},
		{agent.Event{Kind: agent.TurnEnd}, all, ""},
	} {
		assert.Equal(t, c.want, string(New().Encode(c.event, c.reply)))
	}
}

func TestInstalledHooksAreKnownAndCannotBlock(t *testing.T) {
	t.Parallel()
	settings, err := New().Settings(agent.Options{Lessons: true})[0].Add(nil)
	require.NoError(t, err)
	assert.Equal(t, int64(1), gjson.GetBytes(settings, "version").Int())
	for event, entries := range gjson.GetBytes(settings, "hooks").ForEach {
		assert.True(t, knownEvent(event.Str), event.Str)
		assert.NotEqual(t, agent.Ignored, kindOf(event.Str), event.Str)
		assert.Equal(t, []any{map[string]any{"command": hookfile.Portable("cursor"), "timeout": 30.0}}, entries.Value())
	}
	shell := exec.Command("/bin/sh", "-c", gjson.GetBytes(settings, "hooks.preToolUse.0.command").Str)
	shell.Env = []string{"PATH=" + t.TempDir()}
	out, err := shell.CombinedOutput()
	assert.Empty(t, out)
	assert.NoError(t, err, "with no binary")
}

func TestLaunchWritesOnlyAPlugin(t *testing.T) {
	t.Parallel()
	for want, p := range map[string]provider{
		`/bin/trace-hook cursor --run '/a b' 2>/dev/null || true`: {},
		`trace-hook "cursor" "--run" "/a b"`:                      {windows: true},
	} {
		request := agent.LaunchRequest{Args: []string{"cursor-agent", "-p"}, Scratch: t.TempDir(), Hook: []string{"/bin/trace-hook", "cursor", "--run", "/a b"}}
		launch, err := p.Launch(request)
		require.NoError(t, err)
		dir := filepath.Join(request.Scratch, "trace-plugin")
		assert.Equal(t, []string{"cursor-agent", "--plugin-dir", dir, "-p"}, launch.Args)
		assert.Contains(t, launch.Caveat, "not been able to confirm")
		settings, err := os.ReadFile(filepath.Join(dir, "hooks", "hooks.json"))
		require.NoError(t, err)
		assert.Equal(t, want, gjson.GetBytes(settings, "hooks.stop.0.command").Str)
	}
	_, err := New().Launch(agent.LaunchRequest{Args: []string{"cursor", "."}})
	assert.ErrorContains(t, err, "trace init --cursor")
}

func TestDiagnose(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	agenttest.Write(t, root, hooksPath, `{"hooks": {"stop": [], "PreToolUse": []}}`)
	problems := provider{}.Diagnose(t.Context(), agent.Site{Root: root, Dir: filepath.Join(root, "src")})
	require.Len(t, problems, 3)
	assert.Contains(t, problems[0].Cause, `"PreToolUse"`)
	assert.False(t, problems[0].Advisory)
	assert.Contains(t, problems[1].Cause, "subfolder")
	assert.Contains(t, problems[2].Cause, "trusted")
}
