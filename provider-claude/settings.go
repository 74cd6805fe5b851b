package claude

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/hookfile"
	"github.com/trace/trace/tracecore/native"
)

const (
	sharedSettings   = ".claude/settings.json"
	personalSettings = ".claude/settings.local.json"
)

func hooks(command string, options agent.Options) hookfile.Set {
	// Without a timeout of its own, a SessionEnd hook is cancelled after about 1.5 s.
	handler := hookfile.Handler{Type: "command", Command: command, Timeout: 30}
	tools := harmless().Matcher()
	events := []string{"SessionStart", "UserPromptSubmit", "SubagentStop", "Stop", "SessionEnd"}
	if options.Lessons {
		tools = ""
		events = append(events, "SubagentStart", "PreCompact")
	}
	set := hookfile.Set{Agent: name}
	for _, event := range []string{"PreToolUse", "PostToolUse", "PostToolUseFailure"} {
		set.Hooks = append(set.Hooks, hookfile.Grouped(event, tools, handler))
	}
	for _, event := range events {
		set.Hooks = append(set.Hooks, hookfile.Grouped(event, "", handler))
	}
	return set
}

// Settings installs the hooks twice. Only the personal file is read from a
// subfolder or a linked worktree, and an identical command runs once.
func (provider) Settings(options agent.Options) []agent.SettingsFile {
	set := hooks(hookfile.Portable(name), options)
	shared := set.File(sharedSettings)
	personal := set.File(personalSettings)
	shared.Readable = readable
	personal.Readable = readable
	personal.Personal = true
	personal.FromPrimary = true
	return []agent.SettingsFile{shared, personal}
}

// readable is false for a comment or a trailing comma, for which Claude Code skips the whole file.
func readable(settings []byte) bool { return json.Valid(files.TrimBOM(settings)) }

// Launch passes the hooks with --settings. Only the last such flag counts, so ours holds the user's too.
func (provider) Launch(request agent.LaunchRequest) (agent.Launch, error) {
	program, args, err := native.SplitCommand(request.Args, "claude", name)
	if err != nil {
		return agent.Launch{}, err
	}
	own, args, err := cutSettingsFlag(args)
	if err != nil {
		return agent.Launch{}, err
	}
	settings := []byte(own)
	origin := "--settings"
	if own != "" && !strings.HasPrefix(strings.TrimSpace(own), "{") {
		origin = native.Abs(request.Dir, own)
		settings, err = files.ReadLimited(origin, hookfile.MaxSize)
		if err != nil {
			return agent.Launch{}, fmt.Errorf("reading the file given to --settings: %w", err)
		}
	}
	command, env := hookfile.ForRun(request.Hook, request.Env)
	settings, err = hooks(command, request.Options).Add(settings)
	if err != nil {
		return agent.Launch{}, fmt.Errorf("%s: %w", origin, err)
	}
	if !readable(settings) {
		return agent.Launch{}, fmt.Errorf("%s: Claude Code cannot parse a comment or a trailing comma: remove it", origin)
	}
	path := filepath.Join(request.Scratch, "settings.json")
	if err := files.WriteAtomic(path, settings, files.PrivateFile); err != nil {
		return agent.Launch{}, err
	}
	return agent.Launch{Args: slices.Concat(program, []string{"--settings", path}, args), Env: env}, nil
}

// cutSettingsFlag returns the value of the last --settings, and the other arguments.
func cutSettingsFlag(args []string) (value string, rest []string, err error) {
	for i := 0; i < len(args); i++ {
		switch joined, isJoined := strings.CutPrefix(args[i], "--settings="); {
		case args[i] == "--":
			return value, append(rest, args[i:]...), nil
		case isJoined:
			value = joined
		case args[i] != "--settings":
			rest = append(rest, args[i])
		case i+1 == len(args):
			return "", nil, fmt.Errorf("%s needs a file or a JSON object", args[i])
		default:
			i++
			value = args[i]
		}
	}
	return value, rest, nil
}

func (provider) Diagnose(_ context.Context, site agent.Site) []agent.Problem {
	problems := managedProblems(managedDir())
	personal := filepath.Join(site.Primary, personalSettings)
	// The first file that sets the key decides.
	for _, path := range []string{
		filepath.Join(site.Dir, personalSettings), personal,
		filepath.Join(site.Dir, sharedSettings), filepath.Join(userDir(site.Env), "settings.json"),
	} {
		disabled := hookfile.Read(path).Get("disableAllHooks")
		if disabled.Bool() {
			problems = append(problems, agent.Problem{
				Cause: fmt.Sprintf("%s sets disableAllHooks, so Claude Code runs no hook.", path),
				Fix:   "Remove disableAllHooks from that file.",
			})
		}
		if disabled.Exists() {
			break
		}
	}
	if !hookfile.Installed(hookfile.Read(personal), name) {
		problems = append(problems, agent.Problem{
			Cause:    fmt.Sprintf("%s lacks Trace's hooks, so a Claude Code session started in a subfolder is not recorded.", personal),
			Fix:      "Run trace init --claude in this clone.",
			Advisory: hookfile.Installed(hookfile.Read(filepath.Join(site.Dir, sharedSettings)), name),
		})
	}
	return problems
}
