// Package codex connects Trace to the Codex CLI: its hook settings and their
// trust, payloads, replies and rollouts.
//
// [New] returns the provider. It also implements [agent.CallLister],
// [agent.ShellMarker], [agent.Unwrapper] and [agent.Diagnoser].
package codex

import (
	"path/filepath"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
)

const name = "codex"

type provider struct{}

// New returns the provider for Codex.
func New() agent.Provider { return provider{} }

func (provider) Info() agent.Info {
	return agent.Info{
		Name:         name,
		Title:        "Codex",
		Flag:         name,
		Programs:     []string{name},
		Markers:      []string{".codex"},
		TrustHint:    "Start codex here once, trust the project, and accept the hooks labelled Trace (/hooks lists them). Until then Codex skips them silently.",
		ContextLimit: 9_000,
	}
}

// InShell goes by the call id, which a person's own "!" command lacks.
func (provider) InShell(env tracecore.Env) (session, call string, ok bool) {
	call = env.Get("CODEX_TOOL_CALL_ID")
	if call == "" {
		return "", "", false
	}
	return env.Get("CODEX_SESSION_ID"), call, true
}

// userDir is the folder of the user's configuration and rollouts.
func userDir(env tracecore.Env) string {
	if dir := env.Get("CODEX_HOME"); dir != "" {
		return dir
	}
	return filepath.Join(env.Home(), ".codex")
}
