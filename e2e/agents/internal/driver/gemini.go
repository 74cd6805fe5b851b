package driver

import (
	"path/filepath"

	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
)

func gemini() Agent {
	a := Agent{
		ID: "gemini", Title: "Gemini CLI", Name: "gemini", Flag: "--gemini", Program: "gemini",
		Models: [2]string{"gemini-2.5-pro", "gemini-2.5-flash-lite"},
		Skills: ".agents/skills", Settings: ".gemini/settings.json",
		Subagents: true, QuotesWrites: true, SkipsGitHooks: true,

		binary: ".bin/gemini",
		configure: func(w tools.World, url string) []string {
			w.Write(filepath.Join(w.Home, ".gemini/settings.json"), encode(object{
				"security": object{"auth": object{"selectedType": "gemini-api-key"}},
				"privacy":  object{"usageStatisticsEnabled": false},
				"general":  object{"enableAutoUpdate": false},
			}))
			return []string{"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_CLI_NO_RELAUNCH=true"}
		},
		trust: func(w tools.World) {
			w.Write(filepath.Join(w.Home, ".gemini/trustedFolders.json"), encode(object{w.Dir: "TRUST_FOLDER"}))
		},
		headless: func(_ tools.World, turn Turn) ([]string, string) {
			args := []string{"-m", turn.model, "-y", "-o", "stream-json", "-p", turn.Prompt}
			if turn.Resume != "" {
				args = append(args, "-r", turn.Resume)
			}
			return args, ""
		},
		interactive: func(turn Turn) []string { return []string{"-m", turn.model, "-y", "-i", turn.Prompt} },
		session:     `"session_id":"([^"]+)"`,
		calls:       withoutPatches(geminiCalls),
	}
	a.OwnHook.Path = ".gemini/settings.json"
	a.OwnHook.Content = `{"hooks": {"BeforeTool": [{"hooks": [{"type": "command", "name": "own", "command": "touch %s"}]}]}}`
	return a
}

func geminiCalls(step model.Step, request model.Request) []model.Call {
	switch step.Kind {
	case model.WriteStep:
		return call("write_file", object{"file_path": step.Path, "content": step.Text})
	case model.EditStep:
		return call("replace", object{"file_path": step.Path, "old_string": step.Old, "new_string": step.Text, "instruction": "Change the lines"})
	case model.ShellStep:
		return call("run_shell_command", object{"command": step.Text})
	case model.ReadStep:
		return call("read_file", object{"file_path": step.Path})
	case model.SkillStep:
		return call("activate_skill", object{"name": step.Text})
	case model.SubagentStep:
		return call("invoke_agent", object{"agent_name": "generalist", "prompt": step.Text})
	case model.TextStep:
		if request.Subagent {
			return call("complete_task", object{"result": object{"response": step.Text}})
		}
	}
	return nil
}
