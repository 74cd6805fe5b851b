package driver

import (
	"os"
	"path/filepath"

	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/require"
)

func copilot() Agent {
	a := Agent{
		ID: "copilot", Title: "Copilot", Name: "copilot", Flag: "--copilot", Program: "copilot",
		Models: [2]string{"claude-sonnet-4.5", "claude-haiku-4.5"},
		Skills: ".github/skills", Settings: ".copilot/settings.json",
		Subagents: true, Images: true, MasksTokens: true,

		binary:    "@github/copilot-linux-*/copilot",
		configure: configureCopilot,
		trust: func(w tools.World) {
			w.Write(filepath.Join(w.Home, ".copilot/config.json"), encode(object{"trustedFolders": []string{w.Dir}}))
		},
		headless: func(_ tools.World, turn Turn) ([]string, string) {
			args := []string{"--allow-all", "--model", turn.model, "--output-format", "json", "-p", turn.Prompt}
			if turn.Resume != "" {
				args = append(args, "--resume="+turn.Resume)
			}
			for _, image := range turn.Images {
				args = append(args, "--attachment", image)
			}
			return args, ""
		},
		interactive: func(turn Turn) []string { return []string{"--allow-all", "--model", turn.model, "-i", turn.Prompt} },
		session:     `"type":"result".*?"sessionId":"([^"]+)"`,
		calls:       withoutPatches(copilotCalls),
	}
	a.OwnHook.Path = ".github/hooks/own.json"
	a.OwnHook.Content = `{"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "touch %s"}]}}`
	return a
}

func configureCopilot(w tools.World, url string) []string {
	w.Write(filepath.Join(w.Home, ".copilot/settings.json"), "{}\n")
	// The program unpacks itself at its first start, which the homes share.
	unpacked := filepath.Join(Cache(), "copilot", "unpacked")
	require.NoError(w.T, os.MkdirAll(unpacked, 0o755))
	require.NoError(w.T, os.MkdirAll(filepath.Join(w.Home, ".cache"), 0o755))
	require.NoError(w.T, os.Symlink(unpacked, filepath.Join(w.Home, ".cache", "copilot")))
	return []string{
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
		"COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_BASE_URL=" + url, "COPILOT_PROVIDER_API_KEY=dummy",
	}
}

func copilotCalls(step model.Step, _ model.Request) []model.Call {
	switch step.Kind {
	case model.WriteStep:
		return call("create", object{"path": step.Path, "file_text": step.Text})
	case model.EditStep:
		return call("edit", object{"path": step.Path, "old_str": step.Old, "new_str": step.Text})
	case model.ShellStep:
		return call("bash", object{"command": step.Text, "description": "Run", "initial_wait": 300})
	case model.ReadStep:
		return call("view", object{"path": step.Path})
	case model.SkillStep:
		return call("skill", object{"skill": step.Text})
	case model.SubagentStep:
		return call("task", object{"description": "Help out", "prompt": step.Text, "agent_type": "general-purpose", "name": "helper", "mode": "sync"})
	}
	return nil
}
