package driver

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/require"
)

const codexSettings = `model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false

[model_providers.scripted]
name = "Scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"

[features]
plugins = false
apps = false

[projects.%q]
trust_level = "trusted"
`

func codex() Agent {
	a := Agent{
		ID: "codex", Title: "Codex", Name: "codex", Flag: "--codex", Program: "codex",
		// The first works in code mode, and the second calls its tools directly.
		Models: [2]string{"gpt-6-luna", "gpt-5.5"},
		Skills: ".agents/skills", SkillPrompt: "$%s", Settings: ".codex/config.toml",
		Subagents: true, QuotesWrites: true, Images: true,

		binary: ".bin/codex",
		configure: func(w tools.World, url string) []string {
			w.Write(codexConfig(w), fmt.Sprintf(codexSettings, url, w.Dir))
			return []string{"SCRIPTED_API_KEY=dummy"}
		},
		trust:    trustCodexHooks,
		headless: codexHeadless,
		interactive: func(turn Turn) []string {
			return []string{"--model", turn.model, turn.Prompt}
		},
		session: `"thread_id":"([^"]+)"`,
		calls:   codexCalls,
	}
	a.OwnHook.Path = ".codex/hooks.json"
	a.OwnHook.Content = `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "touch %s"}]}]}}`
	return a
}

func codexConfig(w tools.World) string { return filepath.Join(w.Home, ".codex", "config.toml") }

// trustCodexHooks asks Codex for each hook's hash and saves it, as its review screen does.
func trustCodexHooks(w tools.World) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	cmd := w.Command(ctx, "codex", "app-server")
	in, err := cmd.StdinPipe()
	require.NoError(w.T, err)
	out, err := cmd.StdoutPipe()
	require.NoError(w.T, err)
	require.NoError(w.T, cmd.Start())
	defer func() { _, _ = in.Close(), cmd.Wait() }()

	var answer struct {
		ID     int
		Result struct {
			Data []struct {
				Hooks []struct{ Key, CurrentHash string }
			}
		}
	}
	answers := json.NewDecoder(out)
	ask := func(id int, method string, params object) {
		fmt.Fprintln(in, encode(object{"id": id, "method": method, "params": params}))
		for answer.ID != id {
			require.NoError(w.T, answers.Decode(&answer), method)
		}
	}
	ask(1, "initialize", object{"clientInfo": object{"name": "suite", "version": "1"}})
	fmt.Fprintln(in, encode(object{"method": "initialized"}))
	ask(2, "hooks/list", object{"cwds": []string{w.Dir}})

	settings := w.Read(codexConfig(w))
	for _, project := range answer.Result.Data {
		for _, hook := range project.Hooks {
			settings += fmt.Sprintf("\n[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash)
		}
	}
	w.Write(codexConfig(w), settings)
}

func codexHeadless(_ tools.World, turn Turn) ([]string, string) {
	args := []string{"exec", "--json", "--model", turn.model}
	if turn.Resume != "" {
		args = append(args, "resume", turn.Resume)
	}
	args = append(args, turn.Prompt)
	for _, image := range turn.Images {
		args = append(args, "--image", image)
	}
	return args, ""
}

func codexCalls(step model.Step, request model.Request) []model.Call {
	codeMode := request.Offers("exec")
	code := func(format string, argument any) []model.Call {
		return []model.Call{{Name: "exec", Freeform: fmt.Sprintf(format, encode(argument))}}
	}
	switch {
	case changesFiles(step) && codeMode:
		return code("text(await tools.apply_patch(%s))", patchText(step))
	case changesFiles(step):
		return []model.Call{{Name: "apply_patch", Freeform: patchText(step)}}
	case step.Kind == model.ShellStep:
		// A command that outlasts the wait would go on in the background.
		input := object{"cmd": step.Text, "yield_time_ms": 30000}
		if codeMode {
			return code("// @exec: {\"yield_time_ms\": 120000}\ntext(await tools.exec_command(%s))", input)
		}
		return call("exec_command", input)
	case step.Kind == model.ReadStep && strings.HasSuffix(step.Path, ".png"):
		return code("image((await tools.view_image(%s)).image_url)", object{"path": step.Path})
	case step.Kind == model.ReadStep, step.Kind == model.SkillStep:
		return codexCalls(model.Shell("cat "+step.Path), request)
	case step.Kind == model.SubagentStep:
		return []model.Call{
			{Namespace: "collaboration", Name: "spawn_agent", Input: object{"task_name": "helper", "message": step.Text, "fork_turns": "none"}},
			{Namespace: "collaboration", Name: "wait_agent", Input: object{"timeout_ms": 300000}},
		}
	}
	return nil
}
