package gemini_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	gemini "github.com/trace/trace/provider-gemini"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
)

var provider = gemini.New()

const (
	sessionID = "d5d587e6-3ccd-4a88-8091-83d68fbfe863"
	recorded  = "testdata/session-2026-12-25T05-25-d5d587e6.jsonl"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	agenttest.Run(t, agenttest.Suite{
		Provider:     provider,
		Payloads:     agenttest.Lines(t, "testdata/hooks.jsonl"),
		UserSettings: map[string]string{".gemini/settings.json": "{\n  // ours\n  \"ui\": {\"theme\": \"dark\"}\n}\n"},
		Command:      []string{"gemini", "-p", "hello"},
		Sessions: []agenttest.Session{
			{Name: "recorded", Transcript: agenttest.Locate(t, provider, recorded), Tokens: map[string]agent.Tokens{
				"gemini-2.5-pro":   {Input: 13091, Output: 1872, CacheRead: 260910},
				"gemini-2.5-flash": {Input: 2029, Output: 318, CacheRead: 40290},
			}},
			{Name: "single file", Transcript: agenttest.FromLines(t, provider, "old.json", oldChat), Tokens: map[string]agent.Tokens{
				"m": {Input: 62, Output: 15, CacheRead: 40},
			}},
		},
	})
}

func TestRecordedSessions(t *testing.T) {
	t.Parallel()
	const dir = "testdata/recorded"
	want := agenttest.Totals(t, dir)
	payloads := append(agenttest.Lines(t, filepath.Join(dir, "hooks.jsonl")), agenttest.Lines(t, filepath.Join(dir, "hooks-interactive.jsonl"))...)
	agenttest.Run(t, agenttest.Suite{
		Provider: provider,
		Payloads: payloads,
		Sessions: []agenttest.Session{
			{
				Name: "resumed", Transcript: agenttest.Locate(t, provider, filepath.Join(dir, "chats", filepath.Base(recorded))),
				Tokens: agenttest.GroupTokens(want, "all"), Tools: agenttest.ToolCounts(want.Get("tool_calls")),
			},
			{
				Name: "compressed", Transcript: agenttest.Locate(t, provider, filepath.Join(dir, "compressed.jsonl")),
				Tokens: agenttest.GroupTokens(want.Get(`{"tokens":compressed_session_tokens}`), "recorded"),
			},
		},
	})
}

func FuzzDecode(f *testing.F) {
	agenttest.FuzzDecode(f, provider, agenttest.Lines(f, "testdata/hooks.jsonl")...)
}

func FuzzReadLog(f *testing.F) {
	agenttest.FuzzRead(f, provider, "main.jsonl", agenttest.Lines(f, recorded)...)
}

func FuzzReadDocument(f *testing.F) {
	agenttest.FuzzRead(f, provider, "main.json", []byte(oldChat), []byte(`{"messages":[1,{}`), bytes.Repeat([]byte("["), 9))
}

func BenchmarkRead(b *testing.B) {
	agenttest.BenchmarkRead(b, provider, recorded, `"id":"`)
}

func ExampleNew() {
	refusal := gemini.New().Encode(agent.Event{Kind: agent.BeforeTool, Name: "BeforeTool"}, agent.Reply{Deny: "Use make test."})
	fmt.Println(string(refusal))
	// Output: {"decision":"deny","reason":"Use make test."}
}
