package codex

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/hookfile"
)

func (provider) UserSettings(options agent.Options, env tracecore.Env) (string, agent.SettingsFile) {
	file := hooks(hookfile.Handler{
		Command:        hookfile.ForUser(hookfile.Command(name), name),
		CommandWindows: hookfile.ForUser(`cmd /d /c "trace-hook codex 2>NUL & exit 0"`, name),
	}, options).File(userSettings)
	file.Readable = json.Valid
	return userDir(env), file
}

const userSettings = "hooks.json"

// DiagnoseUser looks for the review that Codex asks of the user's own hooks too.
func (provider) DiagnoseUser(env tracecore.Env) []agent.Problem {
	configPath := filepath.Join(userDir(env), "config.toml")
	user, err := readConfig(configPath)
	if err != nil {
		return []agent.Problem{{Cause: fmt.Sprintf("%s: %v.", configPath, err), Fix: "Repair that file."}}
	}
	path := filepath.Join(userDir(env), userSettings)
	unreviewed, disabled := user.skipped(path, hookfile.Read(path))
	if len(unreviewed)+len(disabled) == 0 {
		return nil
	}
	return []agent.Problem{{
		Cause: "Trace's hooks in " + path + " are not trusted or not switched on in Codex, which skips them silently.",
		Fix:   "Start codex, open /hooks and trust those labelled Trace.",
	}}
}
