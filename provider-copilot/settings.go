package copilot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/hookfile"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// hooksFile is ours as a whole: Copilot loads every file in its folder.
const hooksFile = "hooks/trace.json"

type handler struct {
	Type       string `json:"type"`
	Bash       string `json:"bash"`
	PowerShell string `json:"powershell"`
	Timeout    int    `json:"timeoutSec"`
}

// hooks returns a hook file that runs argv. Its commands never fail, since Copilot would then block the tool.
func hooks(argv []string, options agent.Options) []byte {
	events := []string{"sessionStart", "userPromptSubmitted", "preToolUse", "postToolUse", "postToolUseFailure", "subagentStop", "agentStop", "sessionEnd"}
	if options.Lessons {
		events = append(events, "subagentStart", "preCompact")
	}
	handlers := map[string][]handler{}
	for _, event := range events {
		handlers[event] = []handler{{Type: "command", Bash: hookfile.Quiet(argv), PowerShell: hookfile.QuietPowerShell(argv), Timeout: 30}}
	}
	compact, _ := agent.Marshal(map[string]any{"version": 1, "hooks": handlers}) // Strings and numbers always encode.
	var out bytes.Buffer
	_ = json.Indent(&out, compact, "", "  ")
	return append(out.Bytes(), '\n')
}

func ownedFile(path string, argv []string, options agent.Options) agent.SettingsFile {
	return hookfile.Owned{Path: path, Marker: "trace-hook " + name, Content: hooks(argv, options)}.File()
}

func (provider) Settings(options agent.Options) []agent.SettingsFile {
	return []agent.SettingsFile{ownedFile(".github/"+hooksFile, []string{"trace-hook", name}, options)}
}

// Launch passes the hooks as a plugin, which needs no trust.
func (provider) Launch(request agent.LaunchRequest) (agent.Launch, error) {
	program, args, err := native.SplitCommand(request.Args, name)
	if err != nil {
		return agent.Launch{}, err
	}
	dir := filepath.Join(request.Scratch, "trace-run")
	err = errors.Join(
		files.WriteAtomic(filepath.Join(dir, "plugin.json"), []byte(`{"name":"trace-run"}`), files.PrivateFile),
		files.WriteAtomic(filepath.Join(dir, "hooks.json"), hooks(request.Hook, request.Options), files.PrivateFile),
	)
	return agent.Launch{Args: slices.Concat(program, []string{"--plugin-dir", dir}, args), Env: request.Env}, err
}

func (provider) Diagnose(_ context.Context, site agent.Site) []agent.Problem {
	var problems []agent.Problem
	if !trusted(site) {
		problems = append(problems, agent.Problem{
			Cause: fmt.Sprintf("%s is not trusted in the Copilot CLI, so copilot -p ignores its hooks, also with --allow-all.", site.Root),
			Fix:   "Start copilot there and have it remember the folder, or pass --trust-folder. VS Code has its own trust.",
			// Someone who only uses the editor has no CLI to grant it in.
			Advisory: !exists(userDir(site.Env)),
		})
	}
	for _, path := range []string{
		filepath.Join(userDir(site.Env), "config.json"), filepath.Join(userDir(site.Env), "settings.json"),
		filepath.Join(site.Root, ".github/copilot/settings.json"), filepath.Join(site.Root, ".github/copilot/settings.local.json"),
	} {
		if hookfile.Read(path).Get("disableAllHooks").Bool() {
			problems = append(problems, agent.Problem{
				Cause: fmt.Sprintf("%s sets disableAllHooks, so Copilot runs no hook.", path),
				Fix:   "Remove disableAllHooks from that file.",
			})
		}
	}
	return problems
}

func trusted(site agent.Site) bool {
	if site.Env.Get("COPILOT_ALLOW_ALL") == "true" || site.Env.Get("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS") == "true" {
		return true
	}
	folders := hookfile.Read(filepath.Join(userDir(site.Env), "config.json")).Get("trustedFolders").Array()
	return slices.ContainsFunc(folders, func(folder gjson.Result) bool {
		_, inside := files.Within(files.Resolve(folder.Str), files.Resolve(site.Root))
		return inside && folder.Str != ""
	})
}
