package copilot

import (
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
)

func (provider) UserSettings(options agent.Options, env tracecore.Env) (string, agent.SettingsFile) {
	return userDir(env), ownedFile(hooksFile, []string{"trace-hook", name, agent.UserFlag}, options)
}
