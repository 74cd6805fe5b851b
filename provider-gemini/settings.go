package gemini

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/hookfile"
	"github.com/tidwall/gjson"
)

const (
	settingsPath  = ".gemini/settings.json"
	hookName      = "trace"
	trustVariable = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"
)

// hooks returns our entries. PreCompress is left out, because it fires before nearly every request.
func hooks(command string, options agent.Options) hookfile.Set {
	handler := hookfile.Handler{Type: "command", Name: hookName, Command: command, Timeout: 30_000}
	tools := harmless().Matcher()
	if options.Lessons {
		tools = ""
	}
	// The hook after a push stores the evidence, since no git hook does.
	patient := handler
	patient.Timeout = 300_000
	return hookfile.Set{Agent: name, Hooks: []hookfile.Hook{
		hookfile.Grouped("SessionStart", "", handler),
		hookfile.Grouped("BeforeAgent", "", handler),
		hookfile.Grouped("BeforeTool", tools, handler),
		hookfile.Grouped("AfterTool", tools, patient),
		hookfile.Grouped("AfterAgent", "", handler),
		hookfile.Grouped("SessionEnd", "", handler),
	}}
}

func (provider) Settings(options agent.Options) []agent.SettingsFile {
	return []agent.SettingsFile{hooks(hookfile.Portable(name), options).File(settingsPath)}
}

func (provider) Diagnose(_ context.Context, site agent.Site) []agent.Problem {
	var problems []agent.Problem
	user := hookfile.Read(filepath.Join(userDir(site.Env), "settings.json"))
	project := hookfile.Read(filepath.Join(site.Root, settingsPath))
	if !trusted(site.Root, user, site.Env) {
		problems = append(problems, agent.Problem{
			Cause: fmt.Sprintf("%s is not trusted in Gemini CLI, which then ignores its hooks, also with --skip-trust.", site.Root),
			Fix:   "Start gemini there and trust the folder, or set GEMINI_CLI_TRUST_WORKSPACE=true for a headless run.",
		})
	}
	if cmp.Or(project.Get("hooksConfig.enabled").Raw, user.Get("hooksConfig.enabled").Raw) == "false" {
		problems = append(problems, agent.Problem{
			Cause: "Hooks are switched off in Gemini CLI's settings.",
			Fix:   "Remove hooksConfig.enabled from settings.json.",
		})
	}
	disabled := slices.Concat(project.Get("hooksConfig.disabled").Array(), user.Get("hooksConfig.disabled").Array())
	if slices.ContainsFunc(disabled, func(hook gjson.Result) bool { return hook.Str == hookName }) {
		problems = append(problems, agent.Problem{
			Cause: "Trace's hook is switched off in Gemini CLI's settings.",
			Fix:   "Run `/hooks enable " + hookName + "` in gemini.",
		})
	}
	if files.Resolve(site.Dir) != files.Resolve(site.Root) && !hookfile.Installed(hookfile.Read(filepath.Join(site.Dir, settingsPath)), name) {
		problems = append(problems, agent.Problem{
			Cause: "Gemini CLI does not load the repository's hooks when it is started in a subfolder such as this one.",
			Fix:   fmt.Sprintf("Start it in %s, or use `trace run -- gemini`.", site.Root),
		})
	}
	return problems
}

func trustFile(env tracecore.Env) string {
	return cmp.Or(env.Get(trustVariable), filepath.Join(userDir(env), "trustedFolders.json"))
}

// trusted applies Gemini's rules: the environment first, then the longest entry that covers the folder.
func trusted(dir string, user gjson.Result, env tracecore.Env) bool {
	switch forced := env.Get("GEMINI_CLI_TRUST_WORKSPACE"); {
	case forced == "false" || env.Get("GEMINI_RESTRICTED_MODE") == "true":
		return false
	case forced == "true" || user.Get("security.folderTrust.enabled").Type == gjson.False:
		return true
	}
	return hookfile.TrustsFolder(trustFile(env), dir)
}
