package claude

import (
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/hookfile"
)

func (provider) UserSettings(options agent.Options, env tracecore.Env) (string, agent.SettingsFile) {
	file := hooks(hookfile.ForUser(hookfile.Portable(name), name), options).File("settings.json")
	file.Readable = readable
	return userDir(env), file
}
