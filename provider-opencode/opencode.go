// Package opencode is the Trace provider for OpenCode 1.x and OpenCode 2.
//
// [New] returns it. One TypeScript plugin serves both versions. OpenCode keeps
// its sessions in a database, so the plugin hands the messages over as they
// change, and an export fills any gap. The provider also implements
// [agent.CallLister], [agent.ShellMarker], [agent.Exporter], [agent.Unwrapper]
// and [agent.Diagnoser]. [NewFork] gives the same for a program made from OpenCode.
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

//go:embed plugin.ts
var adapter string

type provider struct{ Fork }

// New returns the provider.
func New() agent.Provider {
	return NewFork(Fork{
		Name:     "opencode",
		Title:    "OpenCode",
		Programs: []string{"opencode"},
		Packages: []string{"opencode-ai", "@opencode/cli"},
		Markers:  []string{".opencode", "opencode.json", "opencode.jsonc", ".config/opencode"},
		second:   true,
	})
}

func (p provider) Info() agent.Info {
	return agent.Info{
		Name:         p.Name,
		Title:        p.Title,
		Flag:         p.Name,
		Programs:     p.Programs,
		Markers:      p.Markers,
		ContextLimit: plugin.ContextLimit,
	}
}

func (p provider) Settings(options agent.Options) []agent.SettingsFile {
	file := p.plugin().File("."+p.Name+"/"+pluginFile, options)
	file.Companion = "." + p.Name + "/.gitignore"
	return []agent.SettingsFile{file}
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
func (p provider) InShell(env tracecore.Env) (session, call string, ok bool) {
	session = cmp.Or(env.Get("TRACE_"+p.variable("SESSION")), env.Get(p.variable("SESSION_ID")))
	return session, env.Get("TRACE_" + p.variable("CALL")), session != ""
}

func (p provider) Diagnose(ctx context.Context, site agent.Site) []agent.Problem {
	var problems []agent.Problem
	for _, variable := range []string{p.variable("PURE"), p.variable("DISABLE_PROJECT_CONFIG")} {
		if value := site.Env.Get(variable); value == "1" || value == "true" {
			problems = append(problems, agent.Problem{
				Cause: variable + " is set, so " + p.Title + " does not load the project's plugin.",
				Fix:   "Unset " + variable + ".",
			})
		}
	}
	if major, err := p.majorVersion(ctx, []string{p.Name}, site.Env); err == nil && major >= 2 {
		problems = append(problems, agent.Problem{
			Cause:    "OpenCode 2 runs plugins in a background service, which keeps the PATH that it was started with.",
			Fix:      "If you installed Trace after that, run `opencode service restart`.",
			Advisory: true,
		})
	}
	return problems
}
