package claude

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// Sessions takes each id from the file's name, since a file can begin with rows of the session before it.
func (provider) Sessions(ctx context.Context, env tracecore.Env) ([]agent.Session, error) {
	projects := filepath.Join(userDir(env), "projects")
	if !filepath.IsAbs(projects) {
		return nil, nil
	}
	matches, err := fs.Glob(os.DirFS(projects), "*/*"+rowsSuffix)
	var sessions []agent.Session
	for _, match := range matches {
		path := filepath.Join(projects, match)
		id := strings.TrimSuffix(filepath.Base(path), rowsSuffix)
		if ctx.Err() == nil && len(native.Existing(agent.Source{Path: path})) > 0 {
			sessions = append(sessions, agent.Session{ID: id, Agent: name, Transcript: path, Home: firstFolder(path)})
		}
	}
	return sessions, err
}

func firstFolder(path string) string {
	const mostRows = 64
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	lines := files.NewLines(file)
	for range mostRows {
		line, _ := lines.Next()
		if cwd := gjson.GetBytes(line, "cwd").Str; cwd != "" {
			return cwd
		}
	}
	return ""
}
