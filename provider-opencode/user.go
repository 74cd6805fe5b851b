package opencode

import (
	"cmp"
	"path/filepath"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
)

func (p provider) UserSettings(_ agent.Options, env tracecore.Env) (string, agent.SettingsFile) {
	configs := cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(env.Home(), ".config"))
	return filepath.Join(configs, p.Name), p.plugin().UserFile(pluginFile)
}
