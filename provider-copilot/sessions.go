package copilot

import (
	"cmp"
	"context"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

// Sessions lists those of the CLI, then those of VS Code.
func (provider) Sessions(ctx context.Context, env tracecore.Env) ([]agent.Session, error) {
	var sessions []agent.Session
	for _, log := range glob(sessionsDir(env), "*/"+cliLog) {
		home := native.Keep(native.FirstOf(log).Get("data.context.cwd"))
		sessions = append(sessions, agent.Session{ID: filepath.Base(filepath.Dir(log)), Agent: name, Transcript: log, Home: home})
	}
	for _, log := range glob(appsDir(env), "Code*/User/workspaceStorage/*/GitHub.copilot-chat/transcripts/*.jsonl") {
		id := strings.TrimSuffix(filepath.Base(log), ".jsonl")
		sessions = append(sessions, agent.Session{ID: id, Agent: name, Transcript: log, Home: workspaceOf(log)})
	}
	return sessions, ctx.Err()
}

func glob(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern) // The patterns are well formed.
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths
}

// appsDir is where VS Code keeps its user folder.
func appsDir(env tracecore.Env) string {
	switch runtime.GOOS {
	case "windows":
		return env.Get("APPDATA")
	case "darwin":
		return filepath.Join(env.Home(), "Library", "Application Support")
	}
	return cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(env.Home(), ".config"))
}

// workspaceOf returns the folder that was open when VS Code wrote a log, or "".
func workspaceOf(log string) string {
	folder, err := url.Parse(native.Document(filepath.Join(log, "..", "..", "..", "workspace.json")).Get("folder").Str)
	if err != nil || folder.Scheme != "file" {
		return ""
	}
	if runtime.GOOS == "windows" {
		return filepath.FromSlash(strings.TrimPrefix(folder.Path, "/"))
	}
	return folder.Path
}
