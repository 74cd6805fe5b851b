package qwen

import (
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/hookfile"
)

func (provider) UserSettings(options agent.Options, env tracecore.Env) (string, agent.SettingsFile) {
	return userDir(env), settingsFile("settings.json", hooks(hookfile.ForUser(hookfile.Portable(name), name), options))
}
