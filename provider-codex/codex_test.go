package codex_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	codex "github.com/trace/trace/provider-codex"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var provider = codex.New()

const (
	rootID   = "01a2aba4-79c6-7590-91b6-7aec30c7ed6d"
	childID  = "01a2aba4-90a8-77d0-a938-82ffeeb667da"
	recorded = "testdata/rollout-2026-12-25T05-20-12-" + rootID + ".jsonl"
	child    = "testdata/rollout-2026-12-25T05-20-18-" + childID + ".jsonl"
)

var recordedTokens = map[string]agent.Tokens{"gpt-6-luna": {Input: 13500, Output: 1377, CacheRead: 101700, CacheWrite: 4617}}

func TestConformance(t *testing.T) {
	t.Parallel()
	agenttest.Run(t, agenttest.Suite{
		Provider:     provider,
		Payloads:     agenttest.Lines(t, "testdata/hooks.jsonl"),
		UserSettings: map[string]string{".codex/hooks.json": "{\n\t\"hooks\": {\"PreToolUse\": [{\"hooks\": [{\"command\": \"mine\"}]}]}\n}\n"},
		Command:      []string{"codex", "exec", "hello"},
		Sessions:     []agenttest.Session{{Name: "recorded", Transcript: agenttest.Locate(t, provider, recorded), Tokens: recordedTokens}},
	})
}

func TestRecordedSessions(t *testing.T) {
	t.Parallel()
	const dir = "testdata/recorded"
	suite := agenttest.Suite{Provider: provider, Payloads: agenttest.Lines(t, filepath.Join(dir, "hooks.jsonl"))}
	for id, want := range agenttest.Totals(t, dir).Get("sessions").All() {
		tokens := map[string]agent.Tokens{}
		for model, n := range want.Get("tokens_by_recorded_model").All() {
			read, written := n.Get("cached_input_tokens").Int(), n.Get("cache_write_input_tokens").Int()
			tokens[model.Str] = agent.Tokens{Input: n.Get("input_tokens").Int() - read - written, Output: n.Get("output_tokens").Int(), CacheRead: read, CacheWrite: written}
		}
		paths, err := filepath.Glob(filepath.Join(dir, "*"+id.Str+".jsonl"))
		require.NoError(t, err)
		require.Len(t, paths, 1)
		transcript := agenttest.Locate(t, provider, paths[0])
		suite.Sessions = append(suite.Sessions, agenttest.Session{Name: id.Str, Transcript: transcript, Tokens: tokens, Tools: agenttest.ToolCounts(want.Get("model_tool_calls"))})

		_, exact := agenttest.Read(t, provider, transcript)
		_, counted := agenttest.Read(t, provider, withoutUsageRecords(t, transcript))
		require.Len(t, counted.Responses, len(exact.Responses))
		for n, response := range exact.Responses {
			assert.WithinDuration(t, response.Time, counted.Responses[n].Time, time.Minute)
			counted.Responses[n].Time = response.Time
		}
		assert.Equal(t, exact.Responses, counted.Responses, "the cumulative counters give the same requests")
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
	event, _ := codex.New().Decode([]byte(`{"hook_event_name":"PreToolUse","session_id":"s","cwd":"/repo","tool_name":"apply_patch",
		"tool_use_id":"t","tool_input":{"command":"*** Begin Patch\n*** Add File: a.txt\n+hello\n*** End Patch"}}`), nil)
	fmt.Println(event.Call.Kind, filepath.Base(event.Call.Path), *event.Call.Edits[0].Content)
	// Output: file a.txt hello
}
