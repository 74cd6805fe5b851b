package driver

import (
	"path/filepath"

	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
)

const piOwnExtension = `import { writeFileSync } from "node:fs"
export default (): void => writeFileSync("%s", "")
`

func pi() Agent {
	a := Agent{
		ID: "pi", Title: "Pi", Name: "pi", Flag: "--pi", Program: "pi",
		Models: [2]string{"claude-sonnet-4-6", "claude-haiku-4-5"},
		Skills: ".agents/skills", SkillPrompt: "/skill:%s", Settings: ".pi/agent/models.json",
		Images: true,

		binary: ".bin/pi",
		configure: func(w tools.World, url string) []string {
			w.Write(filepath.Join(w.Home, ".pi/agent/models.json"), encode(object{"providers": object{"anthropic": object{"baseUrl": url}}}))
			return []string{"ANTHROPIC_API_KEY=dummy", "PI_OFFLINE=1"}
		},
		trust: func(w tools.World) {
			w.Write(filepath.Join(w.Home, ".pi/agent/trust.json"), encode(object{w.Dir: true}))
		},
		headless: func(_ tools.World, turn Turn) ([]string, string) {
			args := []string{"--model", "anthropic/" + turn.model, "-p", "--mode", "json"}
			if turn.Resume != "" {
				args = append(args, "--session", turn.Resume)
			}
			for _, image := range turn.Images {
				args = append(args, "@"+image)
			}
			return append(args, turn.Prompt), ""
		},
		interactive: func(turn Turn) []string { return []string{"--model", "anthropic/" + turn.model, turn.Prompt} },
		session:     `"type":"session".*?"id":"([^"]+)"`,
		calls:       withoutPatches(piCalls),
	}
	a.OwnHook.Path = ".pi/extensions/own.ts"
	a.OwnHook.Content = piOwnExtension
	return a
}

func piCalls(step model.Step, _ model.Request) []model.Call {
	switch step.Kind {
	case model.WriteStep:
		return call("write", object{"path": step.Path, "content": step.Text})
	case model.EditStep:
		return call("edit", object{"path": step.Path, "edits": []object{{"oldText": step.Old, "newText": step.Text}}})
	case model.ShellStep:
		return call("bash", object{"command": step.Text})
	case model.ReadStep, model.SkillStep:
		return call("read", object{"path": step.Path})
	}
	return nil
}
