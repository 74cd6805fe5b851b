package codex

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/hookfile"
	"github.com/trace/trace/tracecore/native"
)

const settingsPath = ".codex/hooks.json"

// hooks returns our entries. Any change to them costs every user a new review.
func hooks(handler hookfile.Handler, options agent.Options) hookfile.Set {
	tools := harmless().Matcher()
	events := []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStop", "Stop", "SessionEnd"}
	if options.Lessons {
		tools = ""
		events = append(events, "SubagentStart", "PreCompact")
	}
	set := hookfile.Set{Agent: name}
	for _, event := range events {
		matcher := ""
		handler.Type = "command"
		handler.StatusMessage = "Trace"
		handler.Timeout = 30
		switch event {
		case "PreToolUse", "PostToolUse":
			matcher = tools
		case "SessionEnd":
			handler.Timeout = 3 // Codex warns about more.
		}
		set.Hooks = append(set.Hooks, hookfile.Grouped(event, matcher, handler))
	}
	return set
}

func (provider) Settings(options agent.Options) []agent.SettingsFile {
	file := hooks(hookfile.Handler{
		// Codex's trust is in this very text, and Windows has a command of its own.
		Command: hookfile.Command(name),
		// This form means the same to cmd.exe and PowerShell.
		CommandWindows: `cmd /d /c "trace-hook codex 2>NUL & exit 0"`,
	}, options).File(settingsPath)
	file.FromPrimary = true
	file.Readable = json.Valid
	return []agent.SettingsFile{file}
}

// Launch passes the hooks as configuration flags, with the trust that the user
// gives them by asking for this run. No other hook gains any.
func (provider) Launch(request agent.LaunchRequest) (agent.Launch, error) {
	program, args, err := native.SplitCommand(request.Args, name)
	if err != nil {
		return agent.Launch{}, err
	}
	command := hookfile.Quiet(request.Hook)
	layer := "/<session-flags>/config.toml"
	if runtime.GOOS == "windows" {
		layer = `C:\<session-flags>\config.toml`
		command = hookfile.QuietPowerShell(request.Hook)
	}
	var flags, trusted []string
	for _, hook := range hooks(hookfile.Handler{Command: command}, request.Options).Hooks {
		group := hook.Entry.(hookfile.Group)
		flags = append(flags, "-c", fmt.Sprintf("hooks.%s=[%s]", hook.Event, inlineTable(group)))
		key := trustKey(layer, hook.Event, 0, 0)
		trusted = append(trusted, fmt.Sprintf("%s={trusted_hash=%s}", quote(key), quote(trustHash(hook.Event, group.Matcher, group.Hooks[0]))))
	}
	flags = append(flags, "-c", "hooks.state={"+strings.Join(trusted, ",")+"}")

	at, err := lastOverride(args, flags)
	if err != nil {
		return agent.Launch{}, err
	}
	return agent.Launch{Args: slices.Concat(program, args[:at], flags, args[at:]), Env: request.Env}, nil
}

// lastOverride returns the place of the user's last -c, or 0. Ours go beside
// it, because those after a subcommand can displace those before it.
func lastOverride(args, ours []string) (at int, err error) {
	for i, arg := range args {
		if arg == "--" {
			break
		}
		value, joined := strings.CutPrefix(arg, "--config=")
		switch {
		case joined:
		case (arg == "-c" || arg == "--config") && i+1 < len(args):
			value = args[i+1]
		case strings.HasPrefix(arg, "-c") && strings.Contains(arg, "="):
			value = strings.TrimPrefix(arg[2:], "=")
		default:
			continue
		}
		key, _, _ := strings.Cut(value, "=")
		key = strings.TrimSpace(key)
		if key == "hooks" || slices.ContainsFunc(ours, func(flag string) bool { return strings.HasPrefix(flag, key+"=") }) {
			return 0, fmt.Errorf("-c %s would replace the hooks of this run; put your hooks in %s instead", key, settingsPath)
		}
		at = i
	}
	return at, nil
}

func inlineTable(group hookfile.Group) string {
	matcher := ""
	h := group.Hooks[0]
	if group.Matcher != "" {
		matcher = "matcher=" + quote(group.Matcher) + ","
	}
	return fmt.Sprintf("{%shooks=[{type=%s,command=%s,timeout=%d,statusMessage=%s}]}", matcher, quote(h.Type), quote(h.Command), h.Timeout, quote(h.StatusMessage))
}

// quote returns a TOML string, whose escapes are those of JSON.
func quote(text string) string {
	quoted, _ := agent.Marshal(text)
	return string(quoted)
}
