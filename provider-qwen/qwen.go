// Package qwen is the Trace provider for Qwen Code.
//
// [New] returns it. It also implements [agent.CallLister], [agent.ShellMarker]
// and [agent.Diagnoser].
package qwen

import (
	"cmp"
	"path/filepath"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
)

const name = "qwen"

type provider struct{}

// New returns the provider for Qwen Code.
func New() agent.Provider { return provider{} }

func (provider) Info() agent.Info {
	return agent.Info{
		Name:         name,
		Title:        "Qwen Code",
		Flag:         name,
		Programs:     []string{name},
		Markers:      []string{".qwen", "QWEN.md"},
		TrustHint:    "Start qwen in the repository's root. From a subfolder it runs no project hook.",
		ContextLimit: 10_000,
		LateContext:  true,
	}
}

func (provider) InShell(env tracecore.Env) (session, call string, ok bool) {
	return env.Get("QWEN_CODE_SESSION_ID"), "", env.Get("QWEN_CODE") == "1"
}

// userDir is the folder of the user's settings.
func userDir(env tracecore.Env) string {
	return cmp.Or(env.Get("QWEN_HOME"), filepath.Join(env.Home(), ".qwen"))
}

// projectsDir holds one folder of chats for each folder that Qwen Code was started in.
func projectsDir(env tracecore.Env) string {
	return filepath.Join(cmp.Or(env.Get("QWEN_RUNTIME_DIR"), userDir(env)), "projects")
}
