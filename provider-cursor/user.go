package cursor

import (
	"path/filepath"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/hookfile"
)

func (provider) UserSettings(options agent.Options, env tracecore.Env) (string, agent.SettingsFile) {
	return filepath.Join(env.Home(), ".cursor"), hooks(hookfile.ForUser(hookfile.Portable(name), name), options).File("hooks.json")
}
