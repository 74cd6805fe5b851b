package recording

import (
	"slices"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/workspace"
)

// InUnrecordedShell reports whether env is that of an agent's shell, and this clone has not recorded that agent's session.
func InUnrecordedShell(w workspace.Workspace, env tracecore.Env) bool {
	origin := Origin(env)
	if origin.Session != "" {
		_, err := w.Session(origin.Session)
		return err != nil
	}
	signs := signsOfAgent(env)
	if signs == "" {
		return false
	}
	sessions, _ := w.Sessions() // One that cannot be read proves nothing.
	return !slices.ContainsFunc(sessions, func(s workspace.Session) bool { return s.Agent != "" && strings.Contains(signs, s.Agent) })
}

// InAgentShell reports whether env is that of any agent's shell.
func InAgentShell(env tracecore.Env) bool { return signsOfAgent(env) != "" }

func signsOfAgent(env tracecore.Env) string {
	signs := Origin(env).Agent
	// Agents that no provider knows by their shell set these.
	for _, name := range []string{"AI_AGENT", "CURSOR_AGENT", "OPENCODE"} {
		if value := env.Get(name); value != "" {
			signs += strings.ToLower(" " + name + " " + value)
		}
	}
	return signs
}
