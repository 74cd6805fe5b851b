package plugin

import (
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/hookfile"
)

// UserFile installs the plugin among the user's own. A project's copy stays
// silent beside it, so this one reports all that lessons could need.
func (p Plugin) UserFile(path string) agent.SettingsFile {
	content := p.source([]string{"trace-hook", p.Agent, agent.UserFlag}, agent.Options{Lessons: true}, true)
	return hookfile.Owned{Path: path, Marker: marker, Content: content}.File()
}
