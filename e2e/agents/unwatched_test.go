//go:build agents

package agents

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type object = map[string]any

// ifChosen runs a story for one agent, unless TRACE_AGENTS leaves it out.
func ifChosen(t *testing.T, id string, story func(t *testing.T, d driver.Driver)) {
	if !slices.ContainsFunc(chosen(t), func(a driver.Agent) bool { return a.ID == id }) {
		return
	}
	t.Run(id, func(t *testing.T) {
		t.Parallel()
		story(t, agentNamed(t, id).WithNativeCalls().In(tools.NewWorldIn(t, workspace(t, id), tools.Bin(t))))
	})
}

func startRecording(d driver.Driver) {
	d.World.Must("trace", "init", d.Flag, "--local")
	d.World.Commit("Record sessions")
	d.Trust()
}

func writeJSON(w tools.World, path string, value object) {
	data, err := json.Marshal(value)
	require.NoError(w.T, err)
	w.Write(path, string(data))
}

// fileServer is the command of the reference MCP server for files.
func fileServer(w tools.World) (program string, args []string) {
	script := filepath.Join(driver.Cache(), "mcp-filesystem/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js")
	require.FileExists(w.T, script, "run e2e/agents/install.sh")
	return filepath.Join(driver.Cache(), "node/bin/node"), []string{script, w.Dir}
}

func ownersOf(w tools.World, path string) string {
	var owners []string
	for _, line := range blame(w, path)[path] {
		owners = append(owners, line.Owner)
	}
	return strings.Join(owners, " ")
}

// TestMCPWrites has each agent write and edit a file through a real MCP server, with a person's line between the calls.
func TestMCPWrites(t *testing.T) {
	t.Parallel()
	for id, c := range map[string]struct {
		namespace, prefix string
		configure         func(w tools.World, program string, args []string)
	}{
		"claude-code": {"", "mcp__files__", func(w tools.World, program string, args []string) {
			writeJSON(w, ".mcp.json", object{"mcpServers": object{"files": object{"command": program, "args": args, "alwaysLoad": true}}})
			writeJSON(w, filepath.Join(w.Home, ".claude/settings.json"), object{"enableAllProjectMcpServers": true, "permissions": object{"allow": []string{"mcp__files"}}})
		}},
		"gemini": {"", "mcp_files_", func(w tools.World, program string, args []string) {
			writeJSON(w, ".gemini/settings.json", object{"mcpServers": object{"files": object{"command": program, "args": args, "trust": true}}})
		}},
		"opencode": {"", "files_", func(w tools.World, program string, args []string) {
			writeJSON(w, "opencode.json", object{"mcp": object{"files": object{"type": "local", "command": append([]string{program}, args...), "timeout": 120_000}}})
		}},
		"codex": {"mcp__files", "", func(w tools.World, program string, args []string) {
			path := filepath.Join(w.Home, ".codex/config.toml")
			w.Write(path, w.Read(path)+"\n[mcp_servers.files]\ncommand = '"+program+"'\nargs = ['"+strings.Join(args, "', '")+"']\n"+
				"required = true\nstartup_timeout_sec = 120\ndefault_tools_approval_mode = 'approve'\n")
		}},
	} {
		ifChosen(t, id, func(t *testing.T, d driver.Driver) {
			w := d.World
			program, args := fileServer(w)
			c.configure(w, program, args)
			startRecording(d)
			use := func(tool string, input object) model.Step {
				input["path"] = w.Path("served.txt")
				return driver.Native(model.Call{Namespace: c.namespace, Name: c.prefix + tool, Input: input})
			}
			second := line("ai", "served", "two")
			outcome := d.Run(driver.Turn{Prompt: "Use the server.", Steps: []model.Step{
				use("write_file", object{"content": written("ai", "served", "one", "two")}),
				model.Meanwhile(func() { w.Write("served.txt", w.Read("served.txt")+written("human", "served", "four")) }),
				use("edit_file", object{"edits": []object{{"oldText": second, "newText": second + "\n" + line("ai", "served", "three")}}}),
			}})
			w.Commit("Serve")
			blame(w, "served.txt").agree(t, d.Agent, outcome.Session, "served.txt", "ai ai ai human")
		})
	}
}

func TestFormatterHookAndBackgroundCommand(t *testing.T) {
	t.Parallel()
	ifChosen(t, "claude-code", func(t *testing.T, d driver.Driver) {
		w := d.World
		format := object{"type": "command", "command": filepath.Join(driver.Cache(), "prettier/node_modules/.bin/prettier") + " --write app.js"}
		writeJSON(w, ".claude/settings.json", object{"hooks": object{"PostToolUse": []object{{"matcher": "Edit", "hooks": []object{format}}}}})
		startRecording(d)
		w.Write("app.js", "const mine = {name:'person'}\n// end\n")
		w.Write("gen.sh", "until [ -e ../go ]; do sleep 0.1; done\necho 'made in the background' > out.txt\nuname >> out.txt\n: > ../done\n")
		w.Commit("Start")
		d.Run(driver.Turn{Prompt: "Work.", Steps: []model.Step{
			model.Edit("app.js", "// end", "const twice = x => x*2\nconsole.log('twice', twice(2))\n// end"),
			driver.Native(model.Call{Name: "Bash", Input: object{"command": "sh gen.sh", "run_in_background": true}}),
			model.Meanwhile(func() { w.Sh(": > ../go; until [ -e ../done ]; do sleep 0.1; done") }),
		}})
		w.Commit("Work")
		require.Contains(t, w.Read("app.js"), "(x) => x * 2;", "the formatter did not run")
		assert.Equal(t, "human ai ai human", ownersOf(w, "app.js"))
		assert.Equal(t, "ai unknown", ownersOf(w, "out.txt"))
	})
}

func TestInterruptedCommand(t *testing.T) {
	t.Parallel()
	ifChosen(t, "claude-code", func(t *testing.T, d driver.Driver) {
		w := d.World
		startRecording(d)
		w.Write("migrate.sh", "echo 'made before the interruption' > out.txt\nuname >> out.txt\n: > ../running\nsleep 600\n")
		w.Commit("Start")
		d.Interrupt(driver.Turn{Prompt: "Migrate.", Steps: []model.Step{model.Shell("sh migrate.sh")}}, w.Path("../running"), func() {
			w.Commit("Migrate")
		})
		assert.Equal(t, "ai unknown", ownersOf(w, "out.txt"))
	})
}
