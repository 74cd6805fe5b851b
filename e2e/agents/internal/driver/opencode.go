package driver

import (
	"path/filepath"
	"slices"

	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/require"
)

// openCodeVersion holds the names that differ between OpenCode 1.x and 2.
type openCodeVersion struct {
	program                  string
	flags                    []string
	path, shell, patch       string
	skillKey, task, agentKey string
}

const openCodeOwnPlugin = `import { writeFileSync } from "node:fs"
const touch = (): void => writeFileSync("%s", "")
export default { id: "own", server: async (): Promise<object> => (touch(), {}), setup: touch }
`

func firstVersion(program string) openCodeVersion {
	return openCodeVersion{program: program, path: "filePath", shell: "bash", patch: "apply_patch", skillKey: "name", task: "task", agentKey: "subagent_type"}
}

func openCode1() Agent {
	return firstVersion("opencode").agent("opencode", "OpenCode 1.x", "opencode-linux-*/bin/opencode")
}

func kilo() Agent {
	a := firstVersion("kilo").agent("kilo", "Kilo", "@kilocode/cli-linux-*/bin/kilo")
	a.QuotesWrites = true
	return a
}

func openCode2() Agent {
	// Without the flag it would share a background service between turns.
	return openCodeVersion{program: "opencode", flags: []string{"--standalone"}, path: "path", shell: "shell", patch: "patch", skillKey: "id", task: "subagent", agentKey: "agent"}.
		agent("opencode2", "OpenCode 2", "@opencode/cli-linux-*/bin/opencode")
}

func (v openCodeVersion) agent(id, title, binary string) Agent {
	a := Agent{
		ID: id, Title: title, Name: v.program, Flag: "--" + v.program, Program: v.program,
		// The second gets a patch tool in place of write and edit.
		Models: [2]string{"claude-sonnet-4-5", "gpt-5"},
		Skills: ".agents/skills", Settings: v.settings(),
		Subagents: true, Images: true,

		binary:    binary,
		configure: v.configure,
		headless:  v.headless,
		interactive: func(turn Turn) []string {
			return slices.Concat(v.flags, []string{"--auto", "--prompt", turn.Prompt})
		},
		session: `"sessionID":"([^"]+)"`,
		calls: func(step model.Step, request model.Request) []model.Call {
			if changesFiles(step) && request.Offers(v.patch) {
				return call(v.patch, object{"patchText": patchText(step)})
			}
			return withoutPatches(v.calls)(step, request)
		},
	}
	a.OwnHook.Path = "." + v.program + "/plugins/own.ts"
	a.OwnHook.Content = openCodeOwnPlugin
	return a
}

func (v openCodeVersion) settings() string { return ".config/" + v.program + "/" + v.program + ".json" }

func (v openCodeVersion) configure(w tools.World, url string) []string {
	options := object{"baseURL": url + "/v1", "apiKey": "dummy"}
	w.Write(filepath.Join(w.Home, v.settings()), encode(object{
		"$schema": "https://opencode.ai/config.json",
		"model":   "anthropic/claude-sonnet-4-5", "small_model": "anthropic/claude-haiku-4-5",
		"permission": object{"bash": "allow"}, // Kilo would add this itself.
		"provider": object{
			"anthropic": object{"options": options},
			"scripted":  object{"npm": "@ai-sdk/openai-compatible", "options": options, "models": object{"gpt-5": object{}}},
		},
	}))
	// 1.x lists a skill's files with ripgrep, which it would download. Codex's package has one.
	ripgrep, _ := filepath.Glob(filepath.Join(Cache(), "codex/node_modules/@openai/codex-linux-*/vendor/*/*/rg"))
	require.NotEmpty(w.T, ripgrep, "OpenCode needs Codex's ripgrep: run e2e/agents/install.sh")
	// Offline, 1.x would otherwise wait over a minute for its plugin SDK.
	return []string{
		"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_offline=true",
		"KILO_DISABLE_MODELS_FETCH=1", "KILO_DISABLE_AUTOUPDATE=1", "KILO_TELEMETRY_LEVEL=off", "KILO_NO_DAEMON=1",
		"PATH=" + w.Getenv("PATH") + ":" + filepath.Dir(ripgrep[0]),
	}
}

func (v openCodeVersion) headless(_ tools.World, turn Turn) ([]string, string) {
	provider := "anthropic/"
	if turn.OtherModel {
		provider = "scripted/"
	}
	args := slices.Concat([]string{"run"}, v.flags, []string{"--auto", "--format", "json", "-m", provider + turn.model, turn.Prompt})
	if turn.Resume != "" {
		args = append(args, "-s", turn.Resume)
	}
	for _, image := range turn.Images {
		args = append(args, "-f", image)
	}
	return args, ""
}

func (v openCodeVersion) calls(step model.Step, _ model.Request) []model.Call {
	switch step.Kind {
	case model.WriteStep:
		return call("write", object{v.path: step.Path, "content": step.Text})
	case model.EditStep:
		return call("edit", object{v.path: step.Path, "oldString": step.Old, "newString": step.Text})
	case model.ShellStep:
		return call(v.shell, object{"command": step.Text})
	case model.ReadStep:
		return call("read", object{v.path: step.Path})
	case model.SkillStep:
		return call("skill", object{v.skillKey: step.Text})
	case model.SubagentStep:
		return call(v.task, object{"description": "Help out", "prompt": step.Text, v.agentKey: "general"})
	}
	return nil
}
