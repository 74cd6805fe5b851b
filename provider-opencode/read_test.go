package opencode_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	opencode "github.com/trace/trace/provider-opencode"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	keptByOne = "testdata/kept-v1-opencode1.jsonl"
	keptByTwo = "testdata/kept-v1-opencode2.jsonl"
)

func file(t testing.TB, content string) string {
	t.Helper()
	return agenttest.Write(t, t.TempDir(), "file", content)
}

func text(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func kept(t testing.TB, id, records string) agent.Transcript {
	t.Helper()
	return agent.Transcript{Session: agent.Session{ID: id, Home: "/home/dev/project"}, Sources: []agent.Source{{Name: agent.KeptSource, Path: file(t, records)}}}
}

// read names each entry by its id, with a star for text that no person typed.
func read(t *testing.T, transcript agent.Transcript) (string, agent.Summary) {
	t.Helper()
	entries, summary := agenttest.Read(t, opencode.New(), transcript)
	var names []string
	for _, entry := range entries {
		var e struct {
			ID, UUID string
			IsMeta   bool
		}
		require.NoError(t, json.Unmarshal(entry.JSON, &e))
		names = append(names, e.ID+e.UUID+map[bool]string{true: "*"}[e.IsMeta]+strings.Repeat("+image", len(entry.Pasted)))
	}
	return strings.Join(names, " "), summary
}

func TestConformance(t *testing.T) {
	t.Parallel()
	agenttest.Run(t, agenttest.Suite{Provider: opencode.New(), Payloads: payloads(), Command: []string{"opencode", "run", "hi"}, Sessions: []agenttest.Session{{
		Name:       "handed over by OpenCode 2",
		Transcript: kept(t, "", text(t, keptByTwo)),
		Tokens:     map[string]agent.Tokens{"claude-sonnet-4-5": {Input: 1100, Output: 110}, "claude-haiku-4-5": {Input: 100, Output: 10}},
		Tools:      map[string]int{"shell": 4},
	}}})
}

func TestRecordedExports(t *testing.T) {
	t.Parallel()
	var sessions []agenttest.Session
	for _, version := range []string{"opencode", "opencode2"} {
		sample := "testdata/" + version + "/"
		expected := agenttest.Totals(t, sample)
		tokens := agenttest.GroupTokens(expected, "root", "subagent")
		if version == "opencode2" {
			tokens[""] = agenttest.GroupTokens(expected, "title")["claude-haiku-4-5"] // An export does not name the title's model.
		}
		transcript := agenttest.Locate(t, opencode.New(), sample+"export.json")
		transcript.Sources = append(transcript.Sources, agent.Source{Name: "export-ses_child.json", Path: sample + "export-child.json"})
		sessions = append(sessions, agenttest.Session{Name: version, Transcript: transcript, Tokens: tokens, Tools: agenttest.ToolCounts(expected.Get("tool_calls"))})

		outline, summary := read(t, transcript)
		assert.Equal(t, 1, strings.Count(outline, "+image"))
		assert.Equal(t, "greet", summary.Skills[0].Name)
		assert.Empty(t, summary.Warnings)
	}
	agenttest.Run(t, agenttest.Suite{Provider: opencode.New(), Payloads: payloads(), Command: []string{"opencode"}, Sessions: sessions})
}

func TestSubagentsJoinTheirParent(t *testing.T) {
	t.Parallel()
	_, summary := read(t, kept(t, "", text(t, keptByOne)))
	require.Len(t, summary.Subagents, 1)
	assert.Equal(t, "general", summary.Subagents[0].Type)
	assert.Equal(t, map[string]int{"write": 2, "edit": 2, "read": 1, "skill": 1, "bash": 3, "task": 1}, summary.Tools)
	assert.Equal(t, []string{"/home/dev/project/a.txt", "/home/dev/project/sub.txt"}, summary.Files)
	assert.Equal(t, []string{"1.19.5", "anthropic", "claude-sonnet-4-5"}, []string{summary.AgentVersion, summary.Vendor, summary.Model})
	assert.Len(t, summary.Responses, 12, "a message that was handed over twice counts once")
	assert.Empty(t, summary.Warnings)
}

func TestSkillsOfThePersonTheModelAndSubagents(t *testing.T) {
	t.Parallel()
	const note = `\nBase directory for this skill: /s/go\nRelative paths in this skill are relative to it.`
	const loads = `{"id":"3","type":"assistant","content":[{"type":"tool","id":"c","name":"skill","state":{"status":"completed","metadata":{"name":"py","directory":"/s/py"}}}]}`
	outline, summary := read(t, kept(t, "r", `{"session":"r","message":{"info":{"id":"0","role":"user"},"parts":[{"type":"text","text":"Text`+note+`"},{"type":"text","text":"ours","synthetic":true},{"type":"file","url":"data:image/png;base64,cG5n"}]}}
{"session":"r","message":{"id":"1","type":"user","text":"@go","skills":[{"name":"go","text":"`+note+`"}]}}
{"session":"r","message":{"id":"2","type":"skill","name":"go","text":"`+note+`"}}
{"session":"r","message":`+loads+`}
{"session":"c","message":{"id":"4","type":"user","text":"a task"}}
{"session":"c","message":`+loads+`}`))
	byUser := agent.SkillUse{Name: "go", Dir: "/s/go", ByUser: true}
	assert.Equal(t, []agent.SkillUse{byUser, byUser, byUser, {Name: "py", Dir: "/s/py"}, {Name: "py", Dir: "/s/py", InSubagent: true}}, summary.Skills)
	assert.Equal(t, "0+image 0-context* 1 2* 3 3-results 4* 3 3-results", outline)
}

func TestExportFillsGapsWithoutUndoingNewerMessages(t *testing.T) {
	t.Parallel()
	transcript := kept(t, "r", `{"session":"r","message":{"id":"2","type":"compaction","time":{"created":2}}}
{"session":"r","message":{"id":"3","type":"assistant","time":{"created":3,"completed":4},"tokens":{"input":7}}}
{"version":2,"session":"r","message":{"id":"9","type":"user"}}`)
	_, summary := read(t, transcript)
	assert.Equal(t, []string{"some messages were recorded by a newer Trace, and are left out", "the messages before a compaction are not available"}, summary.Warnings)

	earlier := `{"info":{"id":"r"},"messages":[{"id":"1","type":"user","text":"hi","time":{"created":1}},{"id":"3","type":"assistant","time":{"created":3}}]}`
	transcript.Sources = append(transcript.Sources, agent.Source{Name: "export-r.json", Path: file(t, earlier)})
	outline, summary := read(t, transcript)
	assert.Equal(t, "1 2* 3", outline)
	require.Len(t, summary.Responses, 1)
	assert.Equal(t, agent.Tokens{Input: 7}, summary.Responses[0].Tokens)
}

func TestForkPaysOnlyForItsOwnMessages(t *testing.T) {
	t.Parallel()
	_, summary := read(t, agenttest.Locate(t, opencode.New(), file(t, `{"info":{"id":"f","time":{"created":5000},"tokens":{"input":11}},"messages":[
		{"id":"1","type":"assistant","time":{"created":1000},"tokens":{"input":10}},
		{"id":"2","type":"assistant","time":{"created":6000},"tokens":{"input":1,"output":2,"reasoning":3}}]}`)))
	assert.Equal(t, []agent.Response{{Stream: agent.MainStream, Tokens: agent.Tokens{Input: 1, Output: 5}, Time: time.Unix(6, 0).UTC()}}, summary.Responses)
	assert.Equal(t, int64(5), summary.Started.Unix())
}

func TestCallsLeavesOutRefusedOnes(t *testing.T) {
	t.Parallel()
	commands := func(since time.Time) (list []string) {
		calls, err := opencode.New().(agent.CallLister).Calls(kept(t, "", text(t, keptByTwo)), since)
		require.NoError(t, err)
		for _, call := range calls {
			list = append(list, call.Command)
		}
		return list
	}
	assert.Equal(t, []string{"echo push", "touch ask.txt", "sleep 2; echo x > bg.txt"}, commands(time.Time{}))
	assert.Equal(t, []string{"sleep 2; echo x > bg.txt"}, commands(time.UnixMilli(1798179956683)))
}

func FuzzReadKept(f *testing.F) {
	agenttest.FuzzRead(f, opencode.New(), agent.KeptSource, []byte(text(f, keptByOne)), []byte(text(f, keptByTwo)))
}

func FuzzReadExport(f *testing.F) {
	agenttest.FuzzRead(f, opencode.New(), "export-main.json", []byte(`{"info":{"id":"r"},"messages":[{"id":"1","type":"user","text":"hi"},{"type":"idle"}]}`))
}

// BenchmarkRead compares reading with decoding each line once.
func BenchmarkRead(b *testing.B) {
	var records strings.Builder
	output := strings.Repeat(`some \"output\"\n`, 500)
	for i := range 2000 {
		fmt.Fprintf(&records, `{"version":1,"session":"r","message":{"id":"%d","time":{"created":1},"type":"assistant","content":[{"type":"tool","id":"c","name":"shell","state":{"status":"completed","content":[{"type":"text","text":"%s"}]}}],"tokens":{"input":1}}}`+"\n", i, output)
	}
	transcript := kept(b, "r", records.String())
	b.Run("provider", func(b *testing.B) {
		b.SetBytes(int64(records.Len()))
		for b.Loop() {
			_, err := opencode.New().Read(b.Context(), transcript, func(agent.Entry) error { return nil })
			require.NoError(b, err)
		}
	})
	b.Run("json.Unmarshal", func(b *testing.B) {
		b.SetBytes(int64(records.Len()))
		for b.Loop() {
			for line := range strings.Lines(text(b, transcript.Sources[0].Path)) {
				require.NoError(b, json.Unmarshal([]byte(line), new(any)))
			}
		}
	})
}
