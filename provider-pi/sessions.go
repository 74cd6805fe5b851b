package pi

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

// Sessions looks where Pi keeps them by default.
func (p provider) Sessions(ctx context.Context, env tracecore.Env) ([]agent.Session, error) {
	dir := filepath.Join(agentDir(env), "sessions")
	if !filepath.IsAbs(dir) {
		return nil, nil
	}
	matches, _ := fs.Glob(os.DirFS(dir), "*/*.jsonl")
	var sessions []agent.Session
	for _, match := range matches {
		path := filepath.Join(dir, match)
		file, err := os.Open(path)
		if err != nil {
			continue
		}
		header := native.First(file)
		_ = file.Close() // It was only read.
		if id := native.Keep(header.Get("id")); header.Get("type").Str == "session" && id != "" {
			sessions = append(sessions, agent.Session{ID: id, Agent: p.Info().Name, Transcript: path, Home: native.Keep(header.Get("cwd"))})
		}
	}
	return sessions, ctx.Err()
}
