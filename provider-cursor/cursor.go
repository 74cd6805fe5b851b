// Package cursor is the Trace provider for Cursor's editor and command-line agent.
//
// [New] returns it. Cursor's transcript holds no ids, results, reasoning or
// usage, so the hooks keep those and Read joins the two. The provider also
// implements [agent.Exporter] and [agent.Diagnoser].
package cursor

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/hookfile"
	"github.com/trace/trace/tracecore/native"
)

const (
	name           = "cursor"
	hooksPath      = ".cursor/hooks.json"
	timeoutSeconds = 30
	trustHint      = "Trust the workspace when Cursor asks. With cursor-agent -p, pass --trust."
	launchCaveat   = "The hooks go to Cursor through --plugin-dir, an option that Trace has not been able to confirm. " +
		"If Cursor refuses it or nothing is stored, run trace init --cursor and start Cursor without trace run."
)

type provider struct {
	windows bool
}

// New returns the provider.
func New() agent.Provider { return provider{windows: runtime.GOOS == "windows"} }

func (provider) Info() agent.Info {
	return agent.Info{
		Name:         name,
		Title:        "Cursor",
		Flag:         name,
		Programs:     []string{"cursor-agent", "cursor"},
		Markers:      []string{".cursor", ".cursorrules"},
		TrustHint:    trustHint,
		ContextLimit: 10_000 - relayRoom,
		LateContext:  true,

		EditsAsWrites: true,
	}
}

func (provider) Settings(options agent.Options) []agent.SettingsFile {
	return []agent.SettingsFile{hooks(hookfile.Portable(name), options).File(hooksPath)}
}

func hooks(command string, options agent.Options) hookfile.Set {
	set := hookfile.Set{Agent: name, Preamble: []hookfile.Member{{Name: "version", Value: 1}}}
	add := func(matcher string, events ...string) {
		for _, event := range events {
			set.Hooks = append(set.Hooks, hookfile.Hook{Event: event, Entry: hookfile.Handler{Command: command, Matcher: matcher, Timeout: timeoutSeconds}})
		}
	}
	writers := harmless("Read").Matcher()
	withReads := harmless().Matcher()
	if options.Lessons {
		writers = ""
		withReads = ""
	}
	add("", "sessionStart", "beforeSubmitPrompt")
	add(writers, "preToolUse")
	add(withReads, "postToolUse")
	add(writers, "postToolUseFailure")
	add("", "afterFileEdit", "afterAgentThought", "subagentStart", "subagentStop", "stop", "sessionEnd")
	if options.Lessons {
		add("", "preCompact")
	}
	return set
}

// Launch hands the hooks to the command-line agent as a plugin in the scratch
// folder. No recording confirms that way, but the documented one, a hooks.json,
// would keep them after a kill.
func (p provider) Launch(request agent.LaunchRequest) (agent.Launch, error) {
	program := native.ProgramIndex(request.Args, "cursor-agent", "agent")
	if program < 0 || len(request.Hook) == 0 {
		return agent.Launch{}, errors.New("only Cursor's command-line agent takes hooks for one run: use `trace run -- cursor-agent ...`, or `trace init --cursor`")
	}
	command := hookfile.Quiet(request.Hook)
	env := request.Env
	if p.windows {
		// PowerShell and cmd.exe quote a program differently, so it goes on PATH.
		env = env.With("PATH=" + filepath.Dir(request.Hook[0]) + string(os.PathListSeparator) + env.Get("PATH"))
		command = filepath.Base(request.Hook[0]) + ` "` + strings.Join(request.Hook[1:], `" "`) + `"`
	}
	settings, err := hooks(command, request.Options).Add(nil)
	if err != nil {
		return agent.Launch{}, err
	}
	dir := filepath.Join(request.Scratch, "trace-plugin")
	err = errors.Join(
		files.WriteAtomic(filepath.Join(dir, ".cursor-plugin", "plugin.json"), []byte(`{"name": "trace"}`+"\n"), files.PrivateFile),
		files.WriteAtomic(filepath.Join(dir, "hooks", "hooks.json"), settings, files.PrivateFile),
	)
	return agent.Launch{Args: slices.Insert(slices.Clone(request.Args), program+1, "--plugin-dir", dir), Env: env, Caveat: launchCaveat}, err
}
