// Package pi is the Trace provider for the Pi coding agent.
//
// [New] returns it. Pi has no hook settings, so the provider installs a
// TypeScript extension that runs trace-hook. It also implements
// [agent.CallLister], [agent.ShellMarker] and [agent.Diagnoser].
package pi

import (
	_ "embed"
	"errors"
	"path/filepath"
	"slices"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/trace/trace/tracecore/plugin"
)

const (
	name          = "pi"
	extensionPath = ".pi/extensions/trace.ts"
	trustHint     = "Start pi in the repository's root and choose Trust, or use /trust. With -p, pass --approve."
)

//go:embed extension.ts
var adapter string

type provider struct{}

// New returns the provider.
func New() agent.Provider { return provider{} }

func extension() plugin.Plugin { return plugin.Plugin{Agent: name, Adapter: adapter} }

func (provider) Info() agent.Info {
	return agent.Info{
		Name:         name,
		Title:        "Pi",
		Flag:         name,
		Programs:     []string{"pi"},
		Markers:      []string{".pi"},
		TrustHint:    trustHint,
		ContextLimit: plugin.ContextLimit,
	}
}

func (provider) Settings(options agent.Options) []agent.SettingsFile {
	return []agent.SettingsFile{extension().File(extensionPath, options)}
}

// Launch loads a copy of the extension with -e, which needs no trust.
func (provider) Launch(request agent.LaunchRequest) (agent.Launch, error) {
	program := native.ProgramIndex(request.Args, "pi", "pi-coding-agent")
	if program < 0 {
		return agent.Launch{}, errors.New("the command does not name pi, which needs an argument to load the hooks: use `trace run -- pi ...`, or `trace init --pi`")
	}
	path := filepath.Join(request.Scratch, "trace.ts")
	if err := extension().WriteOneRun(path, request); err != nil {
		return agent.Launch{}, err
	}
	args := slices.Clone(request.Args)
	if rest := args[program+1:]; len(rest) == 0 || !isSubcommand(rest[0]) {
		args = slices.Insert(args, program+1, "-e", path)
	}
	return agent.Launch{Args: args, Env: request.Env}, nil
}

// isSubcommand lists the words that start no session, and that Pi would take for a prompt after a flag.
func isSubcommand(word string) bool {
	return slices.Contains([]string{"auth", "config", "install", "list", "mcp", "remove", "uninstall", "update"}, word)
}

func (provider) Decode(payload []byte, env tracecore.Env) (agent.Event, error) {
	event, input, err := plugin.Decode(payload)
	switch event.Kind {
	case agent.BeforeTool, agent.AfterTool:
		folders{cwd: event.Cwd, home: env.Home()}.describe(&event.Call, input)
	case agent.Prompt:
		if skill, ok := invokedSkill(event.Prompt); ok {
			event.Call = agent.Call{Kind: agent.SkillCall, SkillDir: skill.Dir}
		}
	}
	return event, err
}

func (provider) Encode(event agent.Event, reply agent.Reply) []byte {
	return plugin.Encode(event, reply)
}

// InShell goes by a variable that a person's own "!" commands do not get.
func (provider) InShell(env tracecore.Env) (session, call string, ok bool) {
	session = env.Get("PI_SESSION_ID")
	return session, "", session != ""
}

// agentDir holds Pi's own settings and sessions.
func agentDir(env tracecore.Env) string {
	if dir := env.Get("PI_CODING_AGENT_DIR"); dir != "" {
		return folders{home: env.Home()}.resolve(dir)
	}
	return filepath.Join(env.Home(), ".pi", "agent")
}
