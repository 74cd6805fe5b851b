// Package opencode is the Trace provider for OpenCode 1.x and OpenCode 2.
//
// [New] returns it. One TypeScript plugin serves both versions. OpenCode keeps
// its sessions in a database, so the plugin hands the messages over as they
// change, and an export fills any gap. The provider also implements
// [agent.CallLister], [agent.ShellMarker], [agent.Exporter], [agent.Unwrapper]
// and [agent.Diagnoser].
package opencode

import (
	"cmp"
	"context"
	_ "embed"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/trace/trace/tracecore/plugin"
)

const (
	name       = "opencode"
	pluginPath = ".opencode/plugins/trace.ts"
)

//go:embed plugin.ts
var adapter string

type provider struct{}

// New returns the provider.
func New() agent.Provider { return provider{} }

func tracePlugin() plugin.Plugin { return plugin.Plugin{Agent: name, Adapter: adapter} }

func (provider) Info() agent.Info {
	return agent.Info{
		Name:         name,
		Title:        "OpenCode",
		Flag:         name,
		Programs:     []string{"opencode"},
		Markers:      []string{".opencode", "opencode.json", "opencode.jsonc", ".config/opencode"},
		ContextLimit: plugin.ContextLimit,
	}
}

func (provider) Settings(options agent.Options) []agent.SettingsFile {
	return []agent.SettingsFile{tracePlugin().File(pluginPath, options)}
}

func (provider) Decode(payload []byte, _ tracecore.Env) (agent.Event, error) {
	event, input, err := plugin.Decode(payload)
	switch event.Kind {
	case agent.BeforeTool, agent.AfterTool:
		describe(&event.Call, input, event.Cwd)
	case agent.Prompt:
		if dir := skillFolder(event.Prompt); dir != "" {
			event.Call = agent.Call{Kind: agent.SkillCall, SkillDir: dir}
		}
	}
	return event, err
}

func (provider) Encode(event agent.Event, reply agent.Reply) []byte {
	return plugin.Encode(event, reply)
}

// Locate finds only an export that the user names. A recorded session is read from what the plugin handed over.
func (provider) Locate(session agent.Session, _ tracecore.Env) ([]agent.Source, error) {
	return native.Existing(agent.Source{Name: exportPrefix + "main" + exportSuffix, Path: session.Transcript}), nil
}

// InShell prefers the plugin's variables, which name the root session also inside a subagent.
func (provider) InShell(env tracecore.Env) (session, call string, ok bool) {
	session = cmp.Or(env.Get("TRACE_OPENCODE_SESSION"), env.Get("OPENCODE_SESSION_ID"))
	return session, env.Get("TRACE_OPENCODE_CALL"), session != ""
}

func (provider) Diagnose(ctx context.Context, site agent.Site) []agent.Problem {
	var problems []agent.Problem
	for _, variable := range []string{"OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"} {
		if value := site.Env.Get(variable); value == "1" || value == "true" {
			problems = append(problems, agent.Problem{
				Cause: variable + " is set, so OpenCode does not load the project's plugin.",
				Fix:   "Unset " + variable + ".",
			})
		}
	}
	if major, err := majorVersion(ctx, []string{"opencode"}, site.Env); err == nil && major >= 2 {
		problems = append(problems, agent.Problem{
			Cause:    "OpenCode 2 runs plugins in a background service, which keeps the PATH that it was started with.",
			Fix:      "If you installed Trace after that, run `opencode service restart`.",
			Advisory: true,
		})
	}
	return problems
}
