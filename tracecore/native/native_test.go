package native_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/trace/trace/tracecore/native"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestBadLinesCostAWarning(t *testing.T) {
	t.Parallel()
	deep := `{"a":` + strings.Repeat("[", 20000) + strings.Repeat("]", 20000) + "}"
	path := agenttest.Write(t, t.TempDir(), "f", "\xef\xbb\xbf{\"a\":1}\r\n[]\n{\"a\":\"\xff\"}\n"+deep+"\n{\"a\":")
	var summary agent.Summary
	var lines []string
	visit := func(line []byte, _ gjson.Result) error { lines = append(lines, string(line)); return nil }
	require.NoError(t, native.Each(t.Context(), agent.Source{Name: "main", Path: path}, &summary, visit))
	require.NoError(t, native.Each(t.Context(), agent.Source{Name: "other", Path: path + "x"}, &summary, visit))
	assert.Equal(t, []string{`{"a":1}`, "{\"a\":\"\uFFFD\"}"}, lines)
	assert.Regexp(t, `line 2.*line 4.*line 5.*other: the file is gone`, fmt.Sprint(summary.Warnings))
}

func TestSinceReadsOnlyTheEnd(t *testing.T) {
	t.Parallel()
	var content strings.Builder
	for second := 1; second <= 50_000; second++ {
		fmt.Fprintf(&content, "{\"timestamp\":%d}\n{}\n", second*1000)
	}
	path := agenttest.Write(t, t.TempDir(), "f", content.String())
	for _, since := range []int64{49_990, 45_000, 1} {
		var seen, wanted int64
		require.NoError(t, native.Since(path, time.Unix(since, 0), func(record gjson.Result) {
			if seen++; native.Time(record.Get("timestamp")).Unix() >= since {
				wanted++
			}
		}))
		assert.Equal(t, 50_001-since, wanted)
		assert.Less(t, seen, 8*wanted+6000)
	}
}

func TestConvertedBlocks(t *testing.T) {
	t.Parallel()
	assert.Equal(t, `{} {"a":1} {"input":"[<x>]"}`, fmt.Sprintf("%s %s %s", native.Input(" "), native.Input(`{"a":1}`), native.Input("[<x>]")))
	assert.Nil(t, native.DataURL("https://example.com/a;base64,x"))
	assert.Equal(t, `{"type":"copy","source_event":{}}`, string(native.Aside("copy", []byte("{}"))))
	assert.Equal(t, "b|", native.Between("<a>b</a>", "a")+"|"+native.Between("<a>b", "a"))

	var summary agent.Summary
	var entry agent.Entry
	blocks := append(native.Text("hi"),
		agent.Block{Type: agent.ImageBlock, Source: native.DataURL("data:image/png;base64,UE5H")},
		agent.Block{Type: agent.ImageBlock, Source: native.DataURL("data:image/png;base64,!")})
	writer := native.Writer{Summary: &summary, Emit: func(e agent.Entry) error { entry = e; return nil }}
	require.NoError(t, writer.Message("main", agent.Message{Type: agent.User}, native.Pasted(blocks, time.Time{}, &summary)...))
	assert.JSONEq(t, `{"type":"user","message":{"role":"user","content":[]}}`, string(entry.JSON))
	assert.Equal(t, []agent.Image{{MediaType: "image/png", Data: []byte("PNG")}}, entry.Pasted)
	assert.Equal(t, 1, summary.UserMessages)
	assert.Len(t, summary.Warnings, 1)
}

func TestSourceEventsEndUpOnOneLine(t *testing.T) {
	t.Parallel()
	for _, source := range []string{`{"a":1}`, "{\n\"a\":1}"} {
		var line string
		writer := native.Writer{Summary: &agent.Summary{}, Emit: func(e agent.Entry) error { line = string(e.JSON); return nil }}
		require.NoError(t, writer.Message("main", agent.Message{Type: agent.User, SourceEvent: json.RawMessage(source)}))
		assert.Equal(t, `{"type":"user","message":{"role":"user","content":[]},"source_event":{"a":1}}`, line)
	}
}

func TestAPayloadNeedsItsEventAndSession(t *testing.T) {
	t.Parallel()
	event, _, err := native.HookPayload([]byte(`{"hook_event_name":"Stop","session_id":"s","model":{}}`))
	require.NoError(t, err)
	assert.Equal(t, agent.Event{Name: "Stop", Session: "s"}, event)
	_, fields, err := native.HookPayload([]byte(`{"sessionId":"s"}`))
	require.ErrorContains(t, err, "session_id")
	assert.Contains(t, fields, "sessionId")
}

func TestPathsAndSources(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	skill := agenttest.Write(t, dir, "greet/SKILL.md", `{"a":1}`)
	assert.Equal(t, native.SkillDir(skill), native.FindSkill(dir, native.Abs(dir, "greet")))
	assert.EqualValues(t, 1, native.Document(skill).Get("a").Int())
	sources := native.Existing(agent.Source{Name: "s/b", Path: skill}, agent.Source{Name: "s/c", Path: dir}, agent.Source{Name: "s/a", Path: skill})
	first, _ := native.Find(sources, "s/a")
	assert.Equal(t, []agent.Source{first, sources[0]}, native.Named(sources, "s/", ""))

	var files native.Files
	moved := filepath.Join(dir, "moved")
	files.Add(native.Touched(agent.Call{Edits: []agent.FileEdit{{Path: dir, MoveTo: moved}, {Path: skill, Delete: true}, {Path: "relative"}}})...)
	assert.Equal(t, []string{moved}, files.Sorted())
}

func TestContextGoesOnlyWhereItIsAccepted(t *testing.T) {
	t.Parallel()
	for name, accepted := range map[string]bool{
		"SessionStart": true, "UserPromptSubmit": true, "PreToolUse": true, "PostToolUse": true, "SubagentStart": true,
		"SubagentStop": false, "PreCompact": false, "Stop": false, "SessionEnd": false, "Unknown": false,
	} {
		reply := native.PermissionReply(agent.Event{Name: name, Kind: native.HookKind(name)}, agent.Reply{Context: "c", Deny: "d"})
		assert.Equal(t, accepted, gjson.GetBytes(reply, "hookSpecificOutput.hookEventName").Str == name, name)
		assert.Equal(t, name == "PreToolUse", strings.Contains(string(reply), "deny"), name)
	}
}

func TestTimelineOrdersCalls(t *testing.T) {
	t.Parallel()
	var timeline native.Timeline
	timeline.Add(time.Unix(2, 0), agent.Call{ID: "late"})
	timeline.Add(time.Unix(1, 0), agent.Call{ID: "early"})
	assert.Equal(t, []agent.Call{{ID: "early"}, {ID: "late"}}, timeline.Calls())
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":[1,"\ud800",-0.5e3]}`, "\xef\xbb\xbf{}", `{"a":01}`, "{\"\xff\":\"\t\"}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if record, err := native.Parse(data); err == nil {
			require.True(t, json.Valid([]byte(record.Raw)), "what we pass on must parse downstream")
		}
	})
}

func ExampleSplitCommand() {
	program, rest, _ := native.SplitCommand([]string{"npx", "@openai/codex@latest", "exec"}, "codex")
	fmt.Println(program, rest)
	// Output: [npx @openai/codex@latest] [exec]
}
