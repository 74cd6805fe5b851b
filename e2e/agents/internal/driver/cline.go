package driver

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"

	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
)

// Cline has no provider and no column: it reports through the example adapter.
func Cline() Agent {
	return Agent{
		ID: "cline", Title: "Cline", Name: "cline", Flag: "--event", Program: "cline",
		Models: [2]string{"claude-sonnet-4-5"},

		binary: "@cline/cli-linux-" + map[string]string{"amd64": "x64", "arm64": "arm64"}[runtime.GOARCH] + "/bin/cline",
		configure: func(w tools.World, url string) []string {
			w.T.Cleanup(func() { stopClineDaemon(w) })
			w.Must("cline", "auth", "-p", "openai-compatible", "-k", "dummy", "-m", "claude-sonnet-4-5", "-b", url+"/v1")
			return nil
		},
		headless: func(_ tools.World, turn Turn) ([]string, string) { return []string{"--act", turn.Prompt}, "" },
		session:  `()`, // It prints none.
		calls:    withoutPatches(clineCalls),
	}
}

// stopClineDaemon ends the process that a run leaves behind, by the id in the throwaway home folder.
func stopClineDaemon(w tools.World) {
	var lock struct{ PID int }
	data, err := os.ReadFile(filepath.Join(w.Home, ".cline/data/locks/hub/production.json"))
	if err != nil || json.Unmarshal(data, &lock) != nil || lock.PID <= 1 {
		return
	}
	if daemon, err := os.FindProcess(lock.PID); err == nil {
		_ = daemon.Kill() // It may have ended by itself.
	}
}

func clineCalls(step model.Step, _ model.Request) []model.Call {
	switch step.Kind {
	case model.WriteStep:
		return call("editor", object{"path": step.Path, "new_text": step.Text})
	case model.EditStep:
		return call("editor", object{"path": step.Path, "old_text": step.Old, "new_text": step.Text})
	case model.ShellStep:
		return call("run_commands", object{"commands": []string{step.Text}})
	case model.ReadStep:
		return call("read_files", object{"files": []object{{"path": step.Path}}})
	case model.SubagentStep:
		return call("spawn_agent", object{"systemPrompt": "Help out.", "task": step.Text})
	}
	return nil
}
