package kilo_test

import (
	"testing"
	"time"

	kilo "github.com/trace/trace/provider-kilo"
	opencode "github.com/trace/trace/provider-opencode"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func recorded() agent.Transcript {
	return agent.Transcript{
		Session: agent.Session{ID: "ses_d51e34ea9ffeN69GK97bmteCGc"},
		Sources: []agent.Source{
			{Name: "export-main.json", Path: "testdata/export.json"},
			{Name: "export-child.json", Path: "testdata/export-child.json"},
		},
	}
}

func TestConformance(t *testing.T) {
	t.Parallel()
	agenttest.Run(t, agenttest.Suite{
		Provider: kilo.New(),
		Payloads: [][]byte{
			[]byte(`{"version":1,"event":"session-start","session":"s","home":"/p","start":"startup"}`),
			[]byte(`{"version":1,"event":"before-tool","session":"s","home":"/p","call":{"id":"c","tool":"write","input":{"filePath":"a","content":"x"}}}`),
		},
		Command: []string{"kilo", "run", "hello"},
		Sessions: []agenttest.Session{{
			Name:       "recorded",
			Transcript: recorded(),
			Tokens:     map[string]agent.Tokens{"claude-sonnet-4-5": {Input: 12078, Output: 1278, CacheRead: 240780, CacheWrite: 3678}},
			Tools:      map[string]int{"write": 2, "read": 2, "edit": 3, "bash": 4, "skill": 1, "task": 1},
		}},
	})
}

func TestASubagentsCostCountsOnce(t *testing.T) {
	t.Parallel()
	_, summary := agenttest.Read(t, kilo.New(), recorded())
	cost := 0.0
	for _, response := range summary.Responses {
		cost += response.CostUSD
	}
	const atListPrices = (12078*3 + 1278*15 + 240780*0.3 + 3678*3.75) / 1e6
	assert.InDelta(t, atListPrices, cost, 1e-9)
}

func TestKiloIsNeverTakenForOpenCode(t *testing.T) {
	t.Parallel()
	file := kilo.New().Settings(agent.Options{})[0]
	plugin, err := file.Add(nil)
	require.NoError(t, err)
	assert.Equal(t, ".kilo/plugins/trace.ts", file.Path)
	assert.Contains(t, string(plugin), `["trace-hook","kilo"]`)
	assert.Contains(t, string(plugin), "TRACE_KILO_SESSION")

	shell := tracecore.Env{"KILO=1", "OPENCODE=1", "TRACE_KILO_SESSION=s"}
	session, _, _ := kilo.New().(agent.ShellMarker).InShell(shell)
	_, _, taken := opencode.New().(agent.ShellMarker).InShell(shell)
	assert.Equal(t, "s", session)
	assert.False(t, taken)
}

func TestOneRunUsesKilosVariables(t *testing.T) {
	t.Parallel()
	launch, err := kilo.New().Launch(agent.LaunchRequest{Args: []string{"kilo"}, Scratch: t.TempDir()})
	require.NoError(t, err)
	assert.Equal(t, []string{"kilo"}, launch.Args)
	assert.Contains(t, launch.Env.Get("KILO_CONFIG_CONTENT"), "trace-plugin")
	_, err = kilo.New().Launch(agent.LaunchRequest{Args: []string{"npx", "@kilocode/cli", "--pure"}, Scratch: t.TempDir()})
	assert.ErrorContains(t, err, "Kilo's plugins")
	assert.Contains(t, agenttest.Causes(t, kilo.New(), agent.Site{Env: tracecore.Env{"KILO_PURE=1"}}), "KILO_PURE")
}

func TestABackgroundProcessIsAShellCall(t *testing.T) {
	t.Parallel()
	event, err := kilo.New().Decode([]byte(`{"version":1,"event":"before-tool","session":"s","home":"/p",
		"call":{"id":"c","tool":"background_process","input":{"action":"start","command":"make","workdir":"d"}}}`), nil)
	require.NoError(t, err)
	assert.Equal(t, []any{agent.ShellCall, "make", "/p/d", true}, []any{event.Call.Kind, event.Call.Command, event.Call.Dir, event.Call.Background})
}

func TestAnExportListsItsCallsForImport(t *testing.T) {
	t.Parallel()
	calls, err := kilo.New().(agent.CallLister).Calls(recorded(), time.Time{})
	require.NoError(t, err)
	require.Len(t, calls, 8, "two writes, the two edits that worked and four commands")
	assert.Equal(t, "/home/dev/project/greet.py", calls[0].Path)
}
