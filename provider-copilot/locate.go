package copilot

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// The names of the sources.
const (
	cliLog    = "events.jsonl"
	editorLog = "editor.jsonl"
	// editorChat is VS Code's own record of the chat, which alone has models and tokens.
	editorChat = "chat"
)

func sessionsDir(env tracecore.Env) string { return filepath.Join(userDir(env), "session-state") }

// logOf returns the CLI's event log of a session, or "" if it cannot have one.
func logOf(session string, env tracecore.Env) string {
	if !filepath.IsLocal(session) || !filepath.IsAbs(userDir(env)) {
		return ""
	}
	return filepath.Join(sessionsDir(env), session, cliLog)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// isEditorLog goes by the folder, WORKSPACE/GitHub.copilot-chat/transcripts.
func isEditorLog(path string) bool {
	return strings.Contains(strings.ReplaceAll(strings.ToLower(path), `\`, "/"), "copilot-chat/transcripts/")
}

func (provider) Locate(session agent.Session, env tracecore.Env) ([]agent.Source, error) {
	path := session.Transcript
	if path == "" {
		path = logOf(session.ID, env)
	}
	if !isEditorLog(path) {
		return native.Existing(agent.Source{Name: cliLog, Path: path}), nil
	}
	chat := filepath.Join(path, "..", "..", "..", "chatSessions", strings.TrimSuffix(filepath.Base(path), ".jsonl"))
	return native.Existing(
		agent.Source{Name: editorLog, Path: path},
		agent.Source{Name: editorChat + ".jsonl", Path: chat + ".jsonl"},
		agent.Source{Name: editorChat + ".json", Path: chat + ".json"},
	), nil
}

func findLog(sources []agent.Source) (agent.Source, bool) {
	log, found := native.Find(sources, cliLog)
	if found {
		return log, true
	}
	return native.Find(sources, editorLog)
}

// rootOf returns the session that a subagent's parent belongs to. The parent
// may be a subagent itself, which only the log of a running session shows.
func rootOf(parent, subagent string, env tracecore.Env) string {
	if exists(logOf(parent, env)) {
		return parent
	}
	sessions, _ := os.ReadDir(sessionsDir(env))
	for _, session := range sessions {
		log := logOf(session.Name(), env)
		info, err := os.Stat(log)
		if err != nil || time.Since(info.ModTime()) > time.Hour {
			continue
		}
		root := native.Latest(log, func(record gjson.Result) string {
			id := record.Get("agentId").Str
			if id != parent && id != subagent {
				return ""
			}
			return session.Name()
		})
		if root != "" {
			return root
		}
	}
	return parent
}
