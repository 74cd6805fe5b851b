// Package claude connects Trace to Claude Code: its hook settings, payloads,
// replies and transcripts.
//
// [New] returns the provider. It also implements [agent.CallLister],
// [agent.ShellMarker], [agent.Unwrapper] and [agent.Diagnoser].
package claude

import (
	"path/filepath"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
)

const name = "claude-code"

type provider struct{}

// New returns the provider for Claude Code.
func New() agent.Provider { return provider{} }

func (provider) Info() agent.Info {
	return agent.Info{
		Name:         name,
		Title:        "Claude Code",
		Flag:         "claude",
		Programs:     []string{"claude"},
		Markers:      []string{".claude", "CLAUDE.md"},
		ExportName:   "claude",
		ContextLimit: 10_000,
	}
}

func (provider) InShell(env tracecore.Env) (session, call string, ok bool) {
	session = env.Get("CLAUDE_CODE_SESSION_ID")
	return session, "", session != "" || env.Get("CLAUDECODE") == "1"
}

// userDir is the folder of the user's settings, skills and transcripts.
func userDir(env tracecore.Env) string {
	if dir := env.Get("CLAUDE_CONFIG_DIR"); dir != "" {
		return dir
	}
	return filepath.Join(env.Home(), ".claude")
}
