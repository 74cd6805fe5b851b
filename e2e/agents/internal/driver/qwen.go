package driver

import (
	"path/filepath"

	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
)

func qwen() Agent {
	a := Agent{
		ID: "qwen", Title: "Qwen Code", Name: "qwen", Flag: "--qwen", Program: "qwen",
		// These take images and have prices.
		Models: [2]string{"gpt-4.1", "gpt-4.1-mini"},
		Skills: ".qwen/skills", Settings: ".qwen/settings.json",
		Subagents: true, Images: true, ConvertsImages: true, Relays: true,

		binary: ".bin/qwen",
		configure: func(w tools.World, url string) []string {
			w.Write(filepath.Join(w.Home, ".qwen/settings.json"), encode(object{
				"$version": 4,
				"security": object{"auth": object{"selectedType": "openai"}, "folderTrust": object{"enabled": true}},
				"privacy":  object{"usageStatisticsEnabled": false},
				"general":  object{"enableAutoUpdate": false, "gitCoAuthor": object{"commit": false}},
				"memory":   object{"enableManagedAutoMemory": false},
			}))
			return []string{"OPENAI_BASE_URL=" + url + "/v1", "OPENAI_API_KEY=dummy", "OPENAI_MODEL=gpt-4.1", "QWEN_CODE_NO_RELAUNCH=true"}
		},
		trust: func(w tools.World) {
			w.Write(filepath.Join(w.Home, ".qwen/trustedFolders.json"), encode(object{w.Dir: "TRUST_FOLDER"}))
		},
		headless: func(w tools.World, turn Turn) ([]string, string) {
			prompt := turn.Prompt
			for _, image := range turn.Images {
				prompt += " @" + image
			}
			args := []string{"-m", turn.model, "-y", "--include-directories", w.Base, "-o", "stream-json", "-p", prompt}
			if turn.Resume != "" {
				args = append(args, "-r", turn.Resume)
			}
			return args, ""
		},
		interactive: func(turn Turn) []string { return []string{"-m", turn.model, "-y", "-i", turn.Prompt} },
		session:     `"session_id":"([^"]+)"`,
		calls:       withoutPatches(qwenCalls),
	}
	a.OwnHook.Path = ".qwen/settings.json"
	a.OwnHook.Content = `{"$version": 4, "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "touch %s"}]}]}}`
	return a
}

func qwenCalls(step model.Step, _ model.Request) []model.Call {
	read := call("read_file", object{"file_path": step.Path})
	switch step.Kind {
	case model.WriteStep:
		return call("write_file", object{"file_path": step.Path, "content": step.Text})
	case model.EditStep:
		// It refuses to edit a file that changed since it was last read.
		return append(read, call("edit", object{"file_path": step.Path, "old_string": step.Old, "new_string": step.Text})...)
	case model.ShellStep:
		return call("run_shell_command", object{"command": step.Text, "is_background": false})
	case model.ReadStep:
		return read
	case model.SkillStep:
		return call("skill", object{"skill": step.Text})
	case model.SubagentStep:
		return call("agent", object{"description": "Help out", "prompt": step.Text, "subagent_type": "general-purpose", "run_in_background": false})
	}
	return nil
}
