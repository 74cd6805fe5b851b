package pi

import (
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
)

func (provider) UserSettings(_ agent.Options, env tracecore.Env) (string, agent.SettingsFile) {
	return agentDir(env), extension().UserFile("extensions/trace.ts")
}
