package plugin_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/trace/trace/tracecore/plugin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const payload = `{"version":1,"event":"after-tool","session":"s","subagent":"c","home":"/p","transcript":"/t","model":"m",
	"agentVersion":"2","start":"fork","prompt":"hi","finished":["f"],"keep":[{"a":
	1}, 7],"call":{"id":"i","tool":"shell","input":{"command":"ls"},"failed":true,"background":true,"durationMs":5,"skillDir":"/s"}}`

func TestDecodeVersion1(t *testing.T) {
	t.Parallel()
	event, input, err := plugin.Decode([]byte(payload))
	require.NoError(t, err)
	assert.Equal(t, agent.Event{
		Kind: agent.AfterTool, Name: "after-tool", Session: "s", Subagent: "c", Home: "/p", Cwd: "/p", Transcript: "/t",
		Model: "m", Version: "2", Start: agent.Fork, Prompt: "hi", Finished: []string{"f"},
		Keep: []json.RawMessage{[]byte(`{"a":1}`)},
		Call: agent.Call{ID: "i", Tool: "shell", Failed: true, Background: true, Duration: 5 * time.Millisecond, SkillDir: "/s"},
	}, event)
	assert.Equal(t, "ls", input.Get("command").Str)
}

func TestDecodeRefusesWhatItCannotTrust(t *testing.T) {
	t.Parallel()
	for payload, want := range map[string]string{
		`{"version":2,"event":"prompt","session":"s"}`: "upgrade Trace",
		`{"version":1,"event":"prompt"}`:               "no session",
		`{"version":1,`:                                "JSON",
	} {
		_, _, err := plugin.Decode([]byte(payload))
		assert.ErrorContains(t, err, want)
	}
	event, _, err := plugin.Decode([]byte(`{"version":1,"event":"new-thing","session":"s","keep":[{}]}`))
	require.NoError(t, err)
	assert.Equal(t, agent.Event{Name: "new-thing"}, event)
}

func TestEncodeDeniesOnlyBeforeATool(t *testing.T) {
	t.Parallel()
	assert.JSONEq(t, `{"notice":"n","context":"c","deny":"d"}`, string(plugin.Encode(agent.Event{Kind: agent.BeforeTool}, agent.Reply{Notice: "n", Context: "c", Deny: "d"})))
	assert.Nil(t, plugin.Encode(agent.Event{Kind: agent.AfterTool}, agent.Reply{Deny: "d"}))
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(payload))
	f.Fuzz(func(t *testing.T, data []byte) {
		event, _, _ := plugin.Decode(data)
		for _, record := range event.Keep {
			assert.True(t, json.Valid(record))
			assert.NotContains(t, string(record), "\n")
		}
	})
}

var echo = plugin.Plugin{Agent: "demo", Adapter: `import { guarded, report } from "../bridge.ts";
export default guarded((prompt: string) => report({ event: "prompt", session: "s", home: "/p", prompt }));
`}

func install(t *testing.T) (dir string, source []byte) {
	t.Helper()
	source, err := echo.File("project.mts", agent.Options{Lessons: true}).Add(nil)
	require.NoError(t, err)
	dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "project.mts"), source, 0o600))
	return dir, source
}

func TestInstalledFileStandsAlone(t *testing.T) {
	t.Parallel()
	_, source := install(t)
	assert.Contains(t, string(source), `{ command: ["trace-hook","demo"], everyTool: true, oneRun: false }`)
	assert.NotContains(t, string(source), "bridge.ts")
	assert.NotRegexp(t, `(?m)^export (const|function|class|interface)`, string(source))
}

func TestBridgeSurvivesAnyHook(t *testing.T) {
	t.Parallel()
	for hook, want := range map[string]string{
		``:                               `{"delivered":false}`,
		`echo noise >&2; exit 2`:         `{"delivered":false}`,
		`echo '{"deny":"x"}'; kill $$`:   `{"delivered":false}`,
		`echo 'not JSON'`:                `{"delivered":true}`,
		`echo null`:                      `{"delivered":true}`,
		`echo '{"deny":1,"notice":"é"}'`: `{"delivered":true,"notice":"é"}`,
	} {
		dir, _ := install(t)
		// No hook here reads its input, which is larger than a pipe.
		assert.Equal(t, want, agenttest.Node(t, dir, hook, `
			const { default: prompt } = await import("./project.mts");
			console.log(JSON.stringify(await prompt("x".repeat(1 << 20))));`), hook)
	}
}

func TestBridgeStopsASlowHook(t *testing.T) {
	t.Parallel()
	dir, _ := install(t)
	assert.Equal(t, `{"delivered":false}`, agenttest.Node(t, dir, "exec sleep 600", `
		const later = setTimeout;
		globalThis.setTimeout = (run) => later(run, 10);
		const { default: prompt } = await import("./project.mts");
		console.log(JSON.stringify(await prompt("x")));`))
}

func TestOnlyTheOneRunCopyReports(t *testing.T) {
	t.Parallel()
	dir, _ := install(t)
	request := agent.LaunchRequest{Hook: []string{filepath.Join(dir, "trace-hook"), "demo", "--run", `a "b"`}}
	require.NoError(t, echo.WriteOneRun(filepath.Join(dir, "run.mts"), request))
	agenttest.Node(t, dir, `echo "$@" >> calls`, `
		const copies = [await import("./project.mts"), await import("./run.mts")];
		for (const copy of copies) await copy.default("x");`)
	calls, err := os.ReadFile(filepath.Join(dir, "calls"))
	require.NoError(t, err)
	assert.Equal(t, "demo --run a \"b\"\n", string(calls))
}
