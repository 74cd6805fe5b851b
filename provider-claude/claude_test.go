package claude_test

import (
	"fmt"
	"path/filepath"
	"testing"

	claude "github.com/trace/trace/provider-claude"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
)

var provider = claude.New()

const recorded = "testdata/session.jsonl"

func TestConformance(t *testing.T) {
	t.Parallel()
	own := "{\n    \"hooks\": {\n        \"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"mine\"}]}]\n    }\n}\n"
	agenttest.Run(t, agenttest.Suite{
		Provider:     provider,
		Payloads:     agenttest.Lines(t, "testdata/hooks.jsonl"),
		UserSettings: map[string]string{".claude/settings.json": own, ".claude/settings.local.json": own},
		Command:      []string{"claude", "-p", "hello"},
		Sessions: []agenttest.Session{{Name: "recorded", Transcript: agenttest.Locate(t, provider, recorded), Tokens: map[string]agent.Tokens{
			"claude-opus-5-6":  {Input: 1753, Output: 793, CacheRead: 175300, CacheWrite: 12730, CacheWrite1h: 4800},
			"claude-haiku-5-5": {Input: 339, Output: 159, CacheRead: 33900, CacheWrite: 2490, CacheWrite1h: 900},
		}}},
	})
}

func TestRecordedSessions(t *testing.T) {
	t.Parallel()
	const dir = "testdata/recorded"
	suite := agenttest.Suite{Provider: provider, Payloads: agenttest.Lines(t, filepath.Join(dir, "hooks.jsonl"))}
	for id, want := range agenttest.Totals(t, dir).Get("sessions").All() {
		tokens := map[string]agent.Tokens{}
		for model, n := range want.Get("tokens_by_model").All() {
			tokens[model.Str] = agent.Tokens{
				Input: n.Get("input_tokens").Int(), Output: n.Get("output_tokens").Int(), CacheRead: n.Get("cache_read_input_tokens").Int(),
				CacheWrite: n.Get("ephemeral_5m_input_tokens").Int(), CacheWrite1h: n.Get("ephemeral_1h_input_tokens").Int(),
			}
		}
		suite.Sessions = append(suite.Sessions, agenttest.Session{
			Name: id.Str, Tokens: tokens, Tools: agenttest.ToolCounts(want.Get("model_tool_calls")),
			Transcript: agenttest.Locate(t, provider, filepath.Join(dir, id.Str+".jsonl")),
		})
	}
	agenttest.Run(t, suite)
}

func FuzzDecode(f *testing.F) {
	agenttest.FuzzDecode(f, provider, agenttest.Lines(f, "testdata/hooks.jsonl")...)
}

func FuzzRead(f *testing.F) {
	agenttest.FuzzRead(f, provider, "main.jsonl", agenttest.Lines(f, recorded)...)
}

func BenchmarkRead(b *testing.B) {
	agenttest.BenchmarkRead(b, provider, recorded, "_mock")
}

func ExampleNew() {
	event, _ := claude.New().Decode([]byte(`{"hook_event_name":"PreToolUse","session_id":"s","cwd":"/repo",
		"tool_name":"Bash","tool_use_id":"t","tool_input":{"command":"make"}}`), nil)
	fmt.Println(event.Kind, event.Call.Kind, event.Call.Command)
	// Output: before-tool shell make
}
