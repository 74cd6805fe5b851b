package gemini

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

// Sessions takes the oldest file of each id: a later one is a resume's empty start.
func (p provider) Sessions(ctx context.Context, env tracecore.Env) ([]agent.Session, error) {
	tmp := filepath.Join(userDir(env), "tmp")
	if !filepath.IsAbs(tmp) {
		return nil, nil
	}
	folders := map[string]string{}
	for folder, project := range native.Document(filepath.Join(userDir(env), "projects.json")).Get("projects").All() {
		folders[project.Str] = folder.Str
	}
	matches, _ := fs.Glob(os.DirFS(tmp), "*/chats/session-*.json*")
	var sessions []agent.Session
	listed := map[string]bool{"": true}
	for _, match := range matches {
		path := filepath.Join(tmp, match)
		id := strings.Clone(chatID(mainSource(path)))
		project, _, _ := strings.Cut(match, "/")
		if !listed[id] {
			listed[id] = true
			sessions = append(sessions, agent.Session{ID: id, Agent: p.Info().Name, Transcript: path, Home: folders[project]})
		}
	}
	return sessions, ctx.Err()
}
