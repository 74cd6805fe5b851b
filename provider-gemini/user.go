package gemini

import (
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/hookfile"
)

func (provider) UserSettings(options agent.Options, env tracecore.Env) (string, agent.SettingsFile) {
	return userDir(env), hooks(hookfile.ForUser(hookfile.Portable(name), name), options).File("settings.json")
}
