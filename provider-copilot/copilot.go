// Package copilot is the Trace provider for GitHub Copilot: the CLI, and the agent in VS Code.
//
// [New] returns it. Both programs read the same hook file and write the same
// kind of event log. The provider also implements [agent.CallLister],
// [agent.ShellMarker] and [agent.Diagnoser].
package copilot

import (
	"cmp"
	"path/filepath"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
)

const name = "copilot"

type provider struct{}

// New returns the provider for GitHub Copilot.
func New() agent.Provider { return provider{} }

func (provider) Info() agent.Info {
	return agent.Info{
		Name:         name,
		Title:        "Copilot",
		Flag:         name,
		Programs:     []string{name},
		Markers:      []string{".copilot", ".github/copilot-instructions.md"},
		ExportName:   "github-copilot",
		TrustHint:    "Start copilot in the repository's root, and have it remember that you trust the folder. Until then, copilot -p runs no project hook.",
		ContextLimit: 10_000,
		LateEdits:    true,
	}
}

// InShell names no session inside a subagent, whose commands get an id that no hook reports.
func (provider) InShell(env tracecore.Env) (session, call string, ok bool) {
	session = env.Get("COPILOT_AGENT_SESSION_ID")
	if session != "" && !exists(logOf(session, env)) {
		session = ""
	}
	return session, "", env.Get("COPILOT_CLI") == "1"
}

// userDir is the folder of the CLI's settings and sessions.
func userDir(env tracecore.Env) string {
	return cmp.Or(env.Get("COPILOT_HOME"), filepath.Join(env.Home(), ".copilot"))
}
