package copilot_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	copilot "github.com/trace/trace/provider-copilot"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	recorded  = "testdata/events.jsonl"
	sessionID = "0381ed25-526c-4677-8122-6c0566cc8d16"
)

var provider = copilot.New()

func TestConformance(t *testing.T) {
	t.Parallel()
	const shutdown = `{"type":"session.shutdown","data":{"modelMetrics":{"m":{"usage":{"inputTokens":%d,"outputTokens":2,"cacheReadTokens":3}}}}}`
	agenttest.Run(t, agenttest.Suite{
		Provider: provider,
		Payloads: slices.Concat(agenttest.Lines(t, "testdata/hooks.jsonl"), agenttest.Lines(t, "testdata/hooks-pascal.jsonl")),
		Command:  []string{"copilot", "-p", "hello"},
		Sessions: []agenttest.Session{{
			Name:       "resumed",
			Transcript: agenttest.Locate(t, provider, recorded),
			Tokens: map[string]agent.Tokens{
				"claude-sonnet-4.5": {Input: 12078, Output: 1278, CacheRead: 240780, CacheWrite: 3678},
				"gpt-5.4":           {Input: 4058, Output: 458 + 178, CacheRead: 80580},
			},
			Tools: map[string]int{"create": 2, "view": 2, "edit": 3, "bash": 6, "skill": 1, "task": 1, "apply_patch": 1},
		}, {
			Name:       "compacted",
			Transcript: agenttest.Locate(t, provider, "testdata/compacted.jsonl"),
			Tokens:     map[string]agent.Tokens{"claude-sonnet-4.5": {Input: 3006, Output: 306, CacheRead: 60060, CacheWrite: 906}},
		}, {
			Name: "older release",
			Transcript: agenttest.FromLines(t, provider, "events.jsonl",
				`{"type":"assistant.message","data":{"content":"Hello"}}`, fmt.Sprintf(shutdown, 10), fmt.Sprintf(shutdown, 20)),
			Tokens: map[string]agent.Tokens{"m": {Input: 17, Output: 2, CacheRead: 3}},
		}},
	})
}

func decodeAll(t *testing.T, path string, kind agent.EventKind) []agent.Event {
	t.Helper()
	var events []agent.Event
	for _, payload := range agenttest.Lines(t, path) {
		event, err := provider.Decode(payload, tracecore.Env{"HOME=/home/dev"})
		require.NoError(t, err)
		if event.Kind == kind {
			assert.Equal(t, sessionID, event.Session, "also inside the subagent")
			events = append(events, event)
		}
	}
	return events
}

func callIDs(events []agent.Event) []string {
	var ids []string
	for _, event := range events {
		ids = append(ids, event.Call.ID)
	}
	return ids
}

func TestACallHasOneIDEverywhere(t *testing.T) {
	t.Parallel()
	before := callIDs(decodeAll(t, "testdata/hooks.jsonl", agent.BeforeTool))
	require.Len(t, before, 16)
	assert.ElementsMatch(t, before, callIDs(decodeAll(t, "testdata/hooks.jsonl", agent.AfterTool)))
	calls, err := provider.(agent.CallLister).Calls(agenttest.Locate(t, provider, recorded), time.Time{})
	require.NoError(t, err)
	require.Len(t, calls, 11)
	pascal := callIDs(decodeAll(t, "testdata/hooks-pascal.jsonl", agent.BeforeTool))
	for _, call := range calls {
		assert.Contains(t, before, call.ID)
		assert.Contains(t, pascal, call.ID)
	}
}

func TestEventsAreToldApartWithoutAName(t *testing.T) {
	t.Parallel()
	for kind, want := range map[agent.EventKind]int{
		agent.SessionStart: 2, agent.Prompt: 2, agent.SubagentStart: 1, agent.SubagentEnd: 1, agent.TurnEnd: 2, agent.SessionEnd: 2,
	} {
		assert.Len(t, decodeAll(t, "testdata/hooks.jsonl", kind), want, kind)
	}
	var outcomes []string
	for _, event := range decodeAll(t, "testdata/hooks.jsonl", agent.AfterTool) {
		if event.Call.Failed || event.Call.Background {
			outcomes = append(outcomes, fmt.Sprint(event.Call.Tool, " ", event.Call.Failed, " ", event.Call.Background))
		}
	}
	assert.Equal(t, []string{"edit true false", "bash true false", "bash false true"}, outcomes)
}

func TestTheRecordedSession(t *testing.T) {
	t.Parallel()
	entries, summary := agenttest.Read(t, provider, agenttest.Locate(t, provider, recorded))
	assert.Equal(t, []string{"Build a greeting script SCN:main", "Add a name SCN:again"}, agenttest.Prompts(entries))
	assert.Len(t, entries[0].Pasted, 1)
	require.Len(t, summary.Subagents, 1)
	assert.Equal(t, "Write a note", summary.Subagents[0].Description)
	require.Len(t, summary.Skills, 1)
	assert.Equal(t, "/home/dev/project/.github/skills/greet", summary.Skills[0].Dir)
}

func TestASubagentOfASubagentBelongsToTheSession(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	env := tracecore.Env{"HOME=" + home}
	agenttest.Write(t, home, ".copilot/session-state/root/events.jsonl", `{"type":"subagent.started","agentId":"inner","data":{"model":"m"}}`+"\n")
	event, err := provider.Decode([]byte(`{"sessionId":"inner","agentId":"inner","parentAgentId":"outer","toolName":"bash","toolArgs":"{\"command\":\"ls\"}"}`), env)
	require.NoError(t, err)
	assert.Equal(t, []string{"root", "inner", "m", "ls"}, []string{event.Session, event.Subagent, event.Model, event.Call.Command})

	for id, want := range map[string]string{"root": "root", "third": ""} {
		session, _, ok := provider.(agent.ShellMarker).InShell(env.With("COPILOT_CLI=1", "COPILOT_AGENT_SESSION_ID="+id))
		assert.Equal(t, []any{want, true}, []any{session, ok})
	}
}

func TestTheCLIGetsANoticeAsProgress(t *testing.T) {
	t.Parallel()
	event := decodeAll(t, "testdata/hooks.jsonl", agent.BeforeTool)[0]
	assert.Equal(t, `{"message":"n","type":"progress"}`+"\n"+`{"additionalContext":"c","permissionDecision":"deny","permissionDecisionReason":"d"}`,
		string(provider.Encode(event, agent.Reply{Notice: "n", Context: "c", Deny: "d"})))
}

func TestDiagnose(t *testing.T) {
	t.Parallel()
	site := agenttest.Install(t, provider)
	assert.Contains(t, agenttest.Causes(t, provider, site), "not trusted")
	agenttest.Write(t, site.Env.Home(), ".copilot/config.json", fmt.Sprintf("// Managed.\n{\"trustedFolders\": [%q]}", site.Root))
	assert.Empty(t, agenttest.Causes(t, provider, site))
	agenttest.Write(t, site.Root, ".github/copilot/settings.json", `{"disableAllHooks":true}`)
	assert.Contains(t, agenttest.Causes(t, provider, site), "disableAllHooks")
}

func FuzzDecode(f *testing.F) {
	agenttest.FuzzDecode(f, provider, agenttest.Lines(f, "testdata/hooks.jsonl")...)
}

func FuzzRead(f *testing.F) {
	agenttest.FuzzRead(f, provider, "events.jsonl", agenttest.Lines(f, recorded)...)
}
