package driver

import (
	"github.com/trace/trace/e2e/agents/internal/cursorplay"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
)

// cursor has no binary: the test program plays it, when started under its name.
func cursor() Agent {
	a := Agent{
		ID: "cursor", Title: "Cursor", Name: "cursor", Flag: "--cursor", Program: cursorplay.Program,
		Models: [2]string{"claude-sonnet-4-5", "gpt-5"},
		Skills: ".agents/skills", Settings: ".cursor/hooks.json",
		Replayed: true, Subagents: true, SubagentsApart: true,

		configure: func(w tools.World, url string) []string {
			w.Write(w.Home+"/.cursor/hooks.json", `{"version": 1, "hooks": {}}`)
			return []string{cursorplay.ModelVariable + "=" + url}
		},
		headless: func(_ tools.World, turn Turn) ([]string, string) {
			return []string{"--model", turn.model, "--resume=" + turn.Resume, turn.Prompt}, ""
		},
		interactive: func(turn Turn) []string { return []string{"--model", turn.model, turn.Prompt} },
		session:     `session (\S+)`,
		calls:       withoutPatches(cursorCalls),
	}
	a.OwnHook.Path = ".cursor/hooks.json"
	a.OwnHook.Content = `{"version": 1, "hooks": {"preToolUse": [{"command": "touch %s"}]}}`
	return a
}

func cursorCalls(step model.Step, _ model.Request) []model.Call {
	switch step.Kind {
	case model.WriteStep:
		return call("Write", object{"path": step.Path, "contents": step.Text})
	case model.EditStep:
		return call("StrReplace", object{"path": step.Path, "old_string": step.Old, "new_string": step.Text})
	case model.ShellStep:
		return call("Shell", object{"command": step.Text})
	case model.ReadStep, model.SkillStep:
		return call("Read", object{"path": step.Path})
	case model.SubagentStep:
		return call("Task", object{"description": "Help out", "prompt": step.Text})
	}
	return nil
}
