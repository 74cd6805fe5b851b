package pi_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	pi "github.com/trace/trace/provider-pi"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// branches has an abandoned branch (entry 3), a blocked call and a torn line.
const branches = `{"type":"session","version":3,"id":"s","timestamp":"2026-01-01T00:00:00Z","cwd":"/p"}
{"type":"message","id":"1","parentId":null,"timestamp":"2026-01-01T00:00:01Z","message":{"role":"user","content":[{"type":"text","text":"<skill name=\"go\" location=\"/s/go/SKILL.md\">\nText"},{"type":"image","mimeType":"image/png","data":"cG5n"}]}}
{"type":"custom_message","id":"2","parentId":"1","timestamp":"2026-01-01T00:00:02Z","content":"context"}
{"type":"message","id":"3","parentId":"2","timestamp":"2026-01-01T00:00:03Z","message":{"role":"assistant","model":"b","provider":"y","content":[{"type":"text","text":"abandoned"}],"usage":{"input":100}}}
{"type":"usage","id":"u","parentId":"3","timestamp":"2026-01-01T00:00:03Z","usage":{"input":1000,"cost":{"total":9}}}
{"type":"message","id":"4","parentId":"2","timestamp":"2026-01-01T00:00:04Z","message":{"role":"assistant","model":"a","provider":"x","content":[{"type":"thinking","thinking":"hm"},{"type":"toolCall","id":"r","name":"read","arguments":{"path":"/s/py/SKILL.md"}},{"type":"toolCall","id":"w","name":"write","arguments":{"path":"f","content":"x"}},{"type":"toolCall","id":"blocked","name":"bash","arguments":{"command":"rm f"}},{"type":"toolCall","id":"failed","name":"bash","arguments":{"command":"false"}}],"usage":{"input":1,"output":3,"cacheWrite":5,"cacheWrite1h":2,"cost":{"total":0.5,"totalFromProvider":true}}}}
{"type":"message","id":"5","parentId":"4","timestamp":"2026-01-01T00:00:05Z","message":{"role":"toolResult","toolCallId":"r","content":[{"type":"text","text":"skill"}]}}
{"type":"message","id":"6","parentId":"5","timestamp":"2026-01-01T00:00:06Z","message":{"role":"toolResult","toolCallId":"w","content":[]}}
{"type":"message","id":"7","parentId":"6","timestamp":"2026-01-01T00:00:07Z","message":{"role":"toolResult","toolCallId":"blocked","isError":true,"content":[]}}
{"type":"message","id":"8","parentId":"7","timestamp":"2026-01-01T00:00:08Z","message":{"role":"toolResult","toolCallId":"failed","isError":true,"durationMs":4,"content":[]}}
{"type":"message","id":"9","parentId":"8","timest
{"type":"compaction","id":"10","parentId":"9","timestamp":"2026-01-01T00:00:10Z","summary":"so far","usage":{"input":5}}
{"type":"message","id":"11","parentId":"10","timestamp":"2026-01-01T00:00:11Z","message":{"role":"assistant","model":"a","content":[],"errorMessage":"overloaded","usage":{"input":5}}}
{"type":"novelty","id":"12","parentId":"11"}
`

func transcript(t testing.TB, content string) agent.Transcript {
	t.Helper()
	return agenttest.FromLines(t, pi.New(), "s.jsonl", content)
}

// outline names each entry by its id, with a star for text that no person typed.
func outline(t *testing.T, entries []agent.Entry) string {
	t.Helper()
	var names []string
	for _, entry := range entries {
		var e struct {
			ID, UUID string
			IsMeta   bool
		}
		require.NoError(t, json.Unmarshal(entry.JSON, &e))
		names = append(names, e.ID+e.UUID+map[bool]string{true: "*"}[e.IsMeta])
	}
	return strings.Join(names, " ")
}

func TestReadFollowsTheSelectedBranch(t *testing.T) {
	t.Parallel()
	entries, summary := agenttest.Read(t, pi.New(), transcript(t, branches))
	assert.Equal(t, "s 1 2* 4 5 6 7 8 10* 11 12", outline(t, entries))
	assert.Equal(t, []byte("png"), entries[1].Pasted[0].Data)
	assert.Equal(t, []string{"s", "a", "x"}, []string{summary.SessionID, summary.Model, summary.Vendor})
	assert.Equal(t, []string{"/p/f", "/s/py/SKILL.md"}, summary.Files)
	assert.Equal(t, []agent.SkillUse{
		{Name: "go", Dir: "/s/go", ByUser: true, Time: time.Date(2026, 1, 1, 0, 0, 1, 0, time.UTC)},
		{Name: "py", Dir: "/s/py", Time: time.Date(2026, 1, 1, 0, 0, 5, 0, time.UTC)},
	}, summary.Skills)
	assert.Len(t, summary.Warnings, 1)
	cost := 0.0
	for _, response := range summary.Responses {
		cost += response.CostUSD
	}
	assert.InDelta(t, 0.5, cost, 1e-9, "only a cost that the vendor reported is trusted")
}

func TestForkPaysOnlyForItsOwnEntries(t *testing.T) {
	t.Parallel()
	fork := strings.Replace(branches, `"timestamp":"2026-01-01T00:00:00Z"`, `"timestamp":"2026-01-01T00:00:11Z","parentSession":"/gone.jsonl"`, 1)
	_, summary := agenttest.Read(t, pi.New(), transcript(t, fork))
	require.Len(t, summary.Responses, 1)
	assert.Equal(t, agent.Tokens{Input: 5}, summary.Responses[0].Tokens)
	assert.False(t, summary.Responses[0].Time.Before(summary.Started))
	assert.Equal(t, 11, summary.Started.Second())
}

func TestReadsTheFormatWithoutATree(t *testing.T) {
	t.Parallel()
	_, summary := agenttest.Read(t, pi.New(), transcript(t, `{"type":"session","id":"old"}
{"type":"message","message":{"role":"user","content":"hi"}}
{"type":"message","message":{"role":"assistant","content":[{"type":"text","text":"hello"}]}}`))
	assert.Equal(t, []int{1, 1}, []int{summary.UserMessages, summary.AssistantMessages})
}

func TestCallsMarksWhatDidNotRun(t *testing.T) {
	t.Parallel()
	for second, want := range map[int][]string{0: {"w", "blocked", "failed"}, 7: {"blocked", "failed"}, 9: nil} {
		calls, err := pi.New().(agent.CallLister).Calls(transcript(t, branches), time.Date(2026, 1, 1, 0, 0, second, 0, time.UTC))
		require.NoError(t, err)
		var ids []string
		for _, call := range calls {
			ids = append(ids, call.ID)
			assert.Equal(t, call.ID == "blocked", call.Refused)
		}
		assert.Equal(t, want, ids)
	}
}

func TestLocateFindsASessionByItsID(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	path := agenttest.Write(t, home, ".pi/agent/sessions/--my-project--/2026_s.jsonl", branches)
	sources, err := pi.New().Locate(agent.Session{ID: "s", Home: "/my/project"}, tracecore.Env{"HOME=" + home})
	require.NoError(t, err)
	assert.Equal(t, []agent.Source{{Name: "session.jsonl", Path: path}}, sources)
}

func TestRecordedSessions(t *testing.T) {
	t.Parallel()
	const sample = "testdata/recorded/"
	expected := agenttest.Totals(t, sample)
	// Calls rightly lists the work of the abandoned branch, which the suite would look for in the conversation.
	withoutCalls := struct{ agent.Provider }{pi.New()}
	agenttest.Run(t, agenttest.Suite{Provider: withoutCalls, Payloads: agenttest.Lines(t, payloads), Command: []string{"pi"}, Sessions: []agenttest.Session{
		{
			Name:       "main",
			Transcript: agenttest.Locate(t, pi.New(), sample+"session.jsonl"),
			Tokens:     agenttest.GroupTokens(expected, "active_branch", "abandoned_branch", "branch_summary"),
			Tools:      agenttest.ToolCounts(expected.Get("[tool_calls.active_branch]")),
		},
		{
			Name:       "fork",
			Transcript: agenttest.Locate(t, pi.New(), sample+"session-fork.jsonl"),
			Tokens:     agenttest.GroupTokens(expected, "fork_only"),
			Tools:      agenttest.ToolCounts(expected.Get("[tool_calls.active_branch]")),
		},
	}})
}

func FuzzRead(f *testing.F) { agenttest.FuzzRead(f, pi.New(), "session.jsonl", []byte(branches)) }

func BenchmarkRead(b *testing.B) {
	output := strings.Repeat(`some \"output\"\n`, 500)
	line := `{"type":"message","id":"entry","parentId":"before","message":{"role":"toolResult","toolCallId":"c","content":[{"type":"text","text":"` + output + `"}]}}`
	agenttest.BenchmarkRead(b, pi.New(), agenttest.Write(b, b.TempDir(), "s.jsonl", line), "entry")
}
