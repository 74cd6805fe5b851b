package opencode_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	opencode "github.com/trace/trace/provider-opencode"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// play runs the installed plugin under a scripted host, and returns what the
// script prints and one line for each event that reached the hook.
func play(t *testing.T, script string) (printed string, events []string) {
	t.Helper()
	source, err := opencode.New().Settings(agent.Options{})[0].Add(nil)
	require.NoError(t, err)
	dir := t.TempDir()
	agenttest.Write(t, dir, "trace.mts", string(source))
	const hook = `payload=$(cat); printf '%s\n' "$payload" >> payloads
		case $payload in
			*'"rm"'*) echo '{"deny":"no"}';;
			*before-tool*) echo '{"context":"hint"}';;
		esac`
	printed = agenttest.Node(t, dir, hook, `const { default: plugin } = await import("./trace.mts");`+script)
	for _, payload := range agenttest.Lines(t, filepath.Join(dir, "payloads")) {
		e, err := opencode.New().Decode(payload, nil)
		require.NoError(t, err)
		line := fmt.Sprint(e.Kind, " ", e.Session, " ", e.Subagent, " ", e.Call.ID)
		if e.Kind == agent.Update {
			line += fmt.Sprint(" kept ", len(e.Keep), " ", strings.Join(e.Finished, " "))
		}
		events = append(events, strings.Join(strings.Fields(line), " "))
	}
	return printed, events
}

func TestPluginUnderOpenCode1(t *testing.T) {
	t.Parallel()
	printed, events := play(t, `
		const messages = Array.from({ length: 20 }, (_, i) => ({ info: { id: "m" + i, time: { completed: 1 } }, parts: [] }));
		const client = { session: {
			get: async ({ path }) => ({ data: { parentID: path.id === "child" ? "root" : undefined } }),
			messages: async ({ query }) => ({ data: messages.slice(-(query.limit ?? 0)) }),
		} };
		await plugin.setup({});
		const hooks = await plugin.server({ client, directory: "/p" });
		for (const [name, hook] of Object.entries(hooks)) if (name !== "dispose") await hook(null, null);
		const event = (type, properties) => hooks.event({ event: { type, properties: { sessionID: "child", ...properties } } });
		const call = (callID) => ({ tool: "bash", sessionID: "child", callID });
		const before = (id, command) => hooks["tool.execute.before"](call(id), { args: { command } });

		await before("ran", "ls");
		const shell = { env: {} }, result = { output: "out" };
		await hooks["shell.env"](call("ran"), shell);
		await hooks["tool.execute.after"](call("ran"), result);
		console.log(shell.env.TRACE_OPENCODE_SESSION, JSON.stringify(result.output));
		messages.push({ info: { id: "new" }, parts: [] });
		await before("denied", "rm").catch((error) => console.log(error.message));
		await before("rejected", "touch x");
		await event("message.part.updated", { part: { ...call("rejected"), state: { status: "error" } } });
		await hooks.dispose();`)
	assert.Equal(t, "root \"out\\n\\nhint\"\nno", printed)
	assert.Equal(t, []string{
		"session-start root", "subagent-start root child",
		"update root child kept 21", "before-tool root child ran", "after-tool root child ran",
		"update root child kept 2", "before-tool root child denied",
		"update root child kept 1", "before-tool root child rejected",
		"update root child kept 1", "subagent-end root child", "session-end root",
	}, events)
}

func TestPluginUnderOpenCode2(t *testing.T) {
	t.Parallel()
	printed, events := play(t, `
		const hooks = {};
		const hook = async (name, handler) => (hooks[name] = handler);
		const large = (id) => ({ id, text: "x".repeat(3 << 20) });
		let announce;
		const announced = new Promise((resolve) => (announce = resolve));
		async function* subscribe() {
			yield { type: "session.execution.failed", data: { sessionID: "another project's" } };
			yield {};
			announce();
		}
		const session = { hook, get: async () => { throw new Error("gone"); }, context: async () => [large("1"), large("2")] };
		const close = await plugin.setup({ app: {}, location: { directory: "/p" }, tool: { hook }, shell: { hook }, session, event: { subscribe } });
		await announced;
		for (const handler of Object.values(hooks)) await handler(null);

		const call = { tool: "write", sessionID: "root", id: "w", input: {}, result: { content: "done" } };
		await hooks["execute.before"](call);
		await hooks["execute.after"](call);
		console.log(call.result.content.map((item) => item.text).join());
		session.get = async () => ({});
		await hooks["experimental.idle"]({ sessionID: "root" });
		await close();`)
	assert.Equal(t, "done,hint", printed)
	assert.Equal(t, []string{
		"session-start root", "before-tool root w", "after-tool root w",
		"update root kept 1", "update root kept 2", "turn-end root", "session-end root",
	}, events)
}
