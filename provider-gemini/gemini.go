// Package gemini connects Trace to the Gemini CLI: its hook settings,
// payloads, replies and chat logs.
//
// [New] returns the provider. It also implements [agent.CallLister],
// [agent.ShellMarker], [agent.Unwrapper] and [agent.Diagnoser].
package gemini

import (
	"cmp"
	"path/filepath"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
)

const (
	name         = "gemini"
	homeVariable = "GEMINI_CLI_HOME"
)

type provider struct{}

// New returns the provider for the Gemini CLI.
func New() agent.Provider { return provider{} }

func (provider) Info() agent.Info {
	return agent.Info{
		Name:          name,
		Title:         "Gemini CLI",
		Flag:          name,
		Programs:      []string{name},
		Markers:       []string{".gemini", "GEMINI.md"},
		TrustHint:     "Start gemini in the repository's root and trust the folder. With --skip-trust, or from a subfolder, it runs no project hook.",
		ContextLimit:  10_000,
		LateContext:   true,
		SkipsGitHooks: true,
	}
}

func (provider) InShell(env tracecore.Env) (session, call string, ok bool) {
	return "", "", env.Get("GEMINI_CLI_IN_SHELL") == "1"
}

// home is what Gemini takes for the user's home folder.
func home(env tracecore.Env) string {
	return cmp.Or(env.Get(homeVariable), env.Home())
}

// userDir is the folder of the user's settings, login and chats.
func userDir(env tracecore.Env) string {
	return filepath.Join(home(env), ".gemini")
}
