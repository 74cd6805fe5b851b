package pi_test

import (
	"fmt"
	"path/filepath"
	"testing"

	pi "github.com/trace/trace/provider-pi"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/trace/trace/tracecore/files"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const payloads = "testdata/payloads-v1.jsonl"

func TestConformance(t *testing.T) {
	t.Parallel()
	agenttest.Run(t, agenttest.Suite{
		Provider: pi.New(),
		Payloads: agenttest.Lines(t, payloads),
		Command:  []string{"pi", "-p", "hello"},
		Sessions: []agenttest.Session{{
			Name:       "branches",
			Transcript: transcript(t, branches),
			Tokens:     map[string]agent.Tokens{"a": {Input: 11, Output: 3, CacheWrite: 3, CacheWrite1h: 2}, "b": {Input: 1100}},
			Tools:      map[string]int{"read": 1, "bash": 2, "write": 1},
		}},
	})
}

func FuzzDecode(f *testing.F) { agenttest.FuzzDecode(f, pi.New(), agenttest.Lines(f, payloads)...) }

func TestDecodeCalls(t *testing.T) {
	t.Parallel()
	text := "new"
	edit := agent.Call{Kind: agent.FileCall, Tool: "edit", Canonical: "Edit", Path: "/p/a", Edits: []agent.FileEdit{{Path: "/p/a", Replacements: []agent.Replacement{{Old: "x", New: "y"}}}}}
	for input, want := range map[string]agent.Call{
		`{"path":"a","edits":[{"oldText":"x","newText":"y"}]}`:           edit,
		`{"path":"@a","edits":{"oldText":"x","newText":"y"}}`:            edit,
		`{"path":"a","edits":"[{\"oldText\":\"x\",\"newText\":\"y\"}]"}`: edit,
		`{"path":"file:///p/a","oldText":"x","newText":"y"}`:             edit,

		`{"path":"~/a","content":"new"}`: {Kind: agent.FileCall, Tool: "write", Canonical: "Write", Path: "/home/dev/a", Edits: []agent.FileEdit{{Path: "/home/dev/a", Content: &text}}},
		`{"content":"no path"}`:          {Kind: agent.FileCall, Tool: "write", Canonical: "Write"},
		`{"command":"dir"}`:              {Kind: agent.ShellCall, Tool: "powershell", Canonical: "Bash", Command: "dir", Dir: "/p"},
		`{"path":"s/go/SKILL.md"}`:       {Kind: agent.ReadCall, Tool: "read", Canonical: "Read", Path: "/p/s/go/SKILL.md", SkillDir: "/p/s/go"},
		`{"path":"src","pattern":"x"}`:   {Kind: agent.ReadCall, Tool: "grep", Canonical: "Grep", Path: "/p/src"},
		`{"pattern":"*.go"}`:             {Kind: agent.ReadCall, Tool: "find", Canonical: "Glob"},
		`[1]`:                            {Tool: "deploy", Canonical: "deploy", MayWrite: true, Input: []string{"1"}},
	} {
		payload := fmt.Sprintf(`{"version":1,"event":"before-tool","session":"s","home":"/p","call":{"tool":%q,"input":%s}}`, want.Tool, input)
		event, err := pi.New().Decode([]byte(payload), tracecore.Env{"HOME=/home/dev"})
		require.NoError(t, err)
		assert.Equal(t, want, event.Call, input)
	}
}

func TestPromptNamesTheSkillThatThePersonStarted(t *testing.T) {
	t.Parallel()
	event, err := pi.New().Decode([]byte(`{"version":1,"event":"prompt","session":"s","prompt":"<skill name=\"go\" location=\"/s/go/SKILL.md\">\nText"}`), nil)
	require.NoError(t, err)
	assert.Equal(t, agent.Call{Kind: agent.SkillCall, SkillDir: "/s/go"}, event.Call)
}

func TestLaunch(t *testing.T) {
	t.Parallel()
	scratch := t.TempDir()
	launch := func(args ...string) ([]string, error) {
		out, err := pi.New().Launch(agent.LaunchRequest{Args: args, Scratch: scratch, Hook: []string{"/bin/trace-hook", "pi"}})
		return out.Args, err
	}
	args, err := launch("npx", "@earendil-works/pi-coding-agent@1.10.0", "-p", "pi")
	require.NoError(t, err)
	assert.Equal(t, []string{"npx", "@earendil-works/pi-coding-agent@1.10.0", "-e", filepath.Join(scratch, "trace.ts"), "-p", "pi"}, args)
	args, err = launch("pi", "update")
	require.NoError(t, err)
	assert.Equal(t, []string{"pi", "update"}, args)
	_, err = launch("sh", "-c", "pi -p hello")
	assert.ErrorContains(t, err, "trace init --pi")
}

func TestInShell(t *testing.T) {
	t.Parallel()
	marker := pi.New().(agent.ShellMarker)
	session, _, ok := marker.InShell(tracecore.Env{"PI_SESSION_ID=s"})
	assert.True(t, ok)
	assert.Equal(t, "s", session)
	_, _, ok = marker.InShell(tracecore.Env{"PI_CODING_AGENT=true"})
	assert.False(t, ok)
}

func TestDiagnose(t *testing.T) {
	t.Parallel()
	root := files.Resolve(t.TempDir())
	for name, c := range map[string]struct{ trust, settings, dir, want string }{
		"never asked":       {want: "is not trusted"},
		"trusted":           {trust: fmt.Sprintf("\ufeff{%q:true}", root)},
		"parent trusted":    {trust: fmt.Sprintf(`{%q:true,%q:null}`, filepath.Dir(root), root)},
		"nearest refuses":   {trust: fmt.Sprintf(`{%q:true,%q:false}`, filepath.Dir(root), root), settings: `{"defaultProjectTrust":"always"}`, want: "is not trusted"},
		"always by default": {settings: `{"defaultProjectTrust":"always"}`},
		"broken":            {trust: "{", want: "cannot be read"},
		"subfolder":         {trust: fmt.Sprintf(`{%q:true}`, root), dir: "src", want: "subfolder"},
	} {
		own := t.TempDir()
		agenttest.Write(t, own, "settings.json", c.settings)
		if c.trust != "" {
			agenttest.Write(t, own, "trust.json", c.trust)
		}
		site := agent.Site{Root: root, Dir: filepath.Join(root, c.dir), Env: tracecore.Env{"PI_CODING_AGENT_DIR=" + own}}
		problems := pi.New().(agent.Diagnoser).Diagnose(t.Context(), site)
		if c.want == "" {
			assert.Empty(t, problems, name)
		} else if assert.Len(t, problems, 1, name) {
			assert.Contains(t, problems[0].Cause, c.want, name)
		}
	}
}

func TestExtensionHoldsContextAndBlocksOnlyWhenTold(t *testing.T) {
	t.Parallel()
	source, err := pi.New().Settings(agent.Options{})[0].Add(nil)
	require.NoError(t, err)
	dir := t.TempDir()
	agenttest.Write(t, dir, "trace.mts", string(source))
	const hook = `case $(cat) in
		*session-start*) echo '{"context":"start","notice":"welcome"}';;
		*'"rm"'*) echo '{"deny":"no"}';;
		*before-tool*) echo '{"context":"hint"}';;
	esac`
	assert.Equal(t, `welcome
{"message":{"customType":"trace","content":"start","display":false}}
{"block":true,"reason":"no"}
{"content":["out",{"type":"text","text":"hint"}]}`, agenttest.Node(t, dir, hook, `
		const handlers = {};
		(await import("./trace.mts")).default({ on: (name, handler) => (handlers[name] = handler) });
		const sessionManager = { getSessionId: () => "s", getSessionFile() {}, getHeader() {}, getEntries: () => [] };
		const ctx = { cwd: "/p", hasUI: true, ui: { notify: (text) => console.log(text) }, sessionManager };
		const fire = async (name, event) => {
			const reply = await handlers[name](event, ctx);
			if (reply) console.log(JSON.stringify(reply));
		};
		for (const handler of Object.values(handlers)) await handler(null, null);
		await fire("session_start", { reason: "startup" });
		await fire("before_agent_start", { prompt: "hi" });
		await fire("tool_call", { toolName: "bash", toolCallId: "1", input: { command: "rm" } });
		for (const call of [{ toolName: "bash", toolCallId: "2", input: {} }, { toolName: "read", toolCallId: "3", input: {} }]) {
			await fire("tool_call", call);
			await fire("tool_result", { ...call, content: ["out"] });
		}`))
}
