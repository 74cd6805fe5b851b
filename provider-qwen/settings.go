package qwen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/hookfile"
)

const (
	settingsPath     = ".qwen/settings.json"
	defaultsVariable = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"
)

// hooks has no matcher, because any tool of an extension or MCP server may write.
func hooks(command string, options agent.Options) hookfile.Set {
	handler := hookfile.Handler{Type: "command", Command: command, Timeout: 30}
	events := []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "SubagentStop", "Stop", "SessionEnd"}
	if options.Lessons {
		events = append(events, "SubagentStart", "PreCompact")
	}
	set := hookfile.Set{Agent: name}
	for _, event := range events {
		set.Hooks = append(set.Hooks, hookfile.Grouped(event, "", handler))
	}
	return set
}

func (provider) Settings(options agent.Options) []agent.SettingsFile {
	return []agent.SettingsFile{settingsFile(settingsPath, hooks(hookfile.Portable(name), options))}
}

// settingsFile gives a new file its version, which Qwen Code would otherwise
// write into it. An existing file keeps its own, since it may need migrating.
func settingsFile(path string, set hookfile.Set) agent.SettingsFile {
	versioned := set
	versioned.Preamble = []hookfile.Member{{Name: "$version", Value: 4}}
	file := versioned.File(path)
	file.Add = func(current []byte) ([]byte, error) {
		if len(current) == 0 {
			return versioned.Add(current)
		}
		return set.Add(current)
	}
	return file
}

// Launch adds the hooks to a copy of the machine's default settings, which lie under the user's own.
func (provider) Launch(request agent.LaunchRequest) (agent.Launch, error) {
	origin := defaultsFile(request.Env)
	defaults, err := files.ReadLimited(origin, hookfile.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return agent.Launch{}, err
	}
	command, env := hookfile.ForRun(request.Hook, request.Env)
	defaults, err = hooks(command, request.Options).Add(defaults)
	if err != nil {
		return agent.Launch{}, fmt.Errorf("%s: %w", origin, err)
	}
	path := filepath.Join(request.Scratch, "system-defaults.json")
	err = files.WriteAtomic(path, defaults, files.PrivateFile)
	return agent.Launch{Args: request.Args, Env: env.With(defaultsVariable + "=" + path)}, err
}

func defaultsFile(env tracecore.Env) string {
	dir := "/etc/qwen-code"
	switch {
	case env.Get("QWEN_CODE_SYSTEM_SETTINGS_PATH") != "":
		dir = filepath.Dir(env.Get("QWEN_CODE_SYSTEM_SETTINGS_PATH"))
	case runtime.GOOS == "darwin":
		dir = "/Library/Application Support/QwenCode"
	case runtime.GOOS == "windows":
		dir = `C:\ProgramData\qwen-code`
	}
	return cmp.Or(env.Get(defaultsVariable), filepath.Join(dir, "system-defaults.json"))
}

func (provider) Diagnose(_ context.Context, site agent.Site) []agent.Problem {
	var problems []agent.Problem
	user := hookfile.Read(filepath.Join(userDir(site.Env), "settings.json"))
	project := hookfile.Read(filepath.Join(site.Root, settingsPath))
	trustFile := cmp.Or(site.Env.Get("QWEN_CODE_TRUSTED_FOLDERS_PATH"), filepath.Join(userDir(site.Env), "trustedFolders.json"))
	if user.Get("security.folderTrust.enabled").Bool() && !hookfile.TrustsFolder(trustFile, site.Root) {
		problems = append(problems, agent.Problem{
			Cause: fmt.Sprintf("%s is not trusted in Qwen Code, which then ignores its hooks.", site.Root),
			Fix:   "Start qwen there and trust the folder.",
		})
	}
	if cmp.Or(project.Get("disableAllHooks").Raw, user.Get("disableAllHooks").Raw) == "true" {
		problems = append(problems, agent.Problem{
			Cause: "Hooks are switched off in Qwen Code's settings.",
			Fix:   "Remove disableAllHooks from settings.json.",
		})
	}
	inSubfolder := files.Resolve(site.Dir) != files.Resolve(site.Root)
	if inSubfolder && !hookfile.Installed(hookfile.Read(filepath.Join(site.Dir, settingsPath)), name) {
		problems = append(problems, agent.Problem{
			Cause: "Qwen Code does not load the repository's hooks when it is started in a subfolder such as this one.",
			Fix:   fmt.Sprintf("Start it in %s, or use `trace run -- qwen`.", site.Root),
		})
	}
	return problems
}
