package agenttest_test

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
)

const (
	prompt = `{"type":"user","timestamp":"2026-03-04T12:00:00Z","message":{"role":"user","content":"List the files."}}`
	meta   = `{"type":"user","timestamp":"2026-03-04T12:00:01Z","isMeta":true,"message":{"role":"user","content":"A reminder."}}`
	answer = `{"type":"assistant","timestamp":"2026-03-04T12:00:02Z","message":{"role":"assistant","model":"m","content":[{"type":"tool_use","id":"c1","name":"Bash","input":{}}]}}`

	payloads = `{"Kind":"session-start","Session":"s","Start":"startup","Keep":[{"a":1}]}

{"Kind":"before-tool","Session":"s","Call":{"ID":"c1","Kind":"shell","Tool":"sh","Canonical":"Bash"}}
{"Name":"of no use"}
`
)

func suite(t *testing.T, provider demo) agenttest.Suite {
	return agenttest.Suite{
		Provider:     provider,
		Payloads:     agenttest.Lines(t, agenttest.Write(t, t.TempDir(), "hooks.jsonl", payloads)),
		UserSettings: map[string]string{".demo/settings.json": "{\n  \"theme\": \"dark\"\n}\n"},
		Command:      []string{"demo", "--quiet"},
		Sessions: []agenttest.Session{{
			Name: "one", Transcript: agenttest.FromLines(t, provider, "s.jsonl", prompt, meta, answer),
			Tokens: map[string]agent.Tokens{"m": {Output: 10}}, Tools: map[string]int{"Bash": 1},
		}},
	}
}

func TestARightProviderPasses(t *testing.T) {
	t.Parallel()
	agenttest.Run(t, suite(t, demo{}))
}

// A failed check fails its test, so each wrong provider runs in a process of its own.
func TestAWrongProviderFails(t *testing.T) {
	t.Parallel()
	const variable = "TRACE_TEST_FLAW"
	if flaw := os.Getenv(variable); flaw != "" {
		agenttest.Run(t, suite(t, demo{flaw}))
		return
	}
	self, err := os.Executable()
	require.NoError(t, err)
	for flaw, check := range map[string]string{
		"capital-name":           "info",
		"removes-users-settings": "settings",
		"writes-in-project":      "launch",
		"minds-bom":              "payloads",
		"relative-path":          "payloads",
		"refuses-late":           "payloads",
		"grants-permission":      "payloads",
		"invents-events":         "bad_payloads",
		"lists-missing-file":     "no_transcript",
		"bills-prompts":          "session_one",
		"depends-on-path":        "session_one/copy",
		"fails-on-torn-line":     "session_one/torn",
		"never-stops":            "session_one/stop",
		"lists-old-calls":        "session_one/calls",
	} {
		cmd := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), variable+"="+flaw, "GOCOVERDIR="+t.TempDir())
		out, err := cmd.CombinedOutput()
		assert.Error(t, err, flaw)
		assert.Contains(t, string(out), fmt.Sprintf("--- FAIL: %s/%s (", t.Name(), check), flaw)
	}
}

func FuzzDecode(f *testing.F) {
	agenttest.FuzzDecode(f, demo{}, []byte(`{"Kind":"before-tool"}`), []byte("{"))
}

func FuzzRead(f *testing.F) {
	agenttest.FuzzRead(f, demo{}, "main.jsonl", []byte(prompt+"\n"+answer+"\n{"))
}

func TestPromptsAreWhatAPersonTyped(t *testing.T) {
	t.Parallel()
	entries, _ := agenttest.Read(t, demo{}, agenttest.FromLines(t, demo{}, "s.jsonl", prompt, meta, answer))
	entries = append(entries, agent.Entry{Stream: "child", JSON: []byte(prompt)})
	assert.Equal(t, []string{"List the files."}, agenttest.Prompts(entries))
}

func TestExpectedTotalsAreAddedUp(t *testing.T) {
	t.Parallel()
	expected := gjson.Parse(`{"tools":{"main":{"Bash":1,"Read":2},"child":{"Bash":3}},"tokens":{
		"main":{"m":{"input":1,"output":2,"reasoning":3,"cache_read":4}},"child":{"m":{"input":10,"cache_write":5}},"other":{"m":{"input":100}}}}`)
	assert.Equal(t, map[string]int{"Bash": 4, "Read": 2}, agenttest.ToolCounts(expected.Get("tools")))
	assert.Equal(t, map[string]agent.Tokens{"m": {Input: 11, Output: 5, CacheRead: 4, CacheWrite: 5}}, agenttest.GroupTokens(expected, "main", "child"))
}

func TestAnInstalledSiteHasNoProblem(t *testing.T) {
	t.Parallel()
	assert.Empty(t, agenttest.Causes(t, demo{}, agenttest.Install(t, demo{})))
	assert.Equal(t, "no hooks", agenttest.Causes(t, demo{}, agent.Site{Root: t.TempDir()}))
}
