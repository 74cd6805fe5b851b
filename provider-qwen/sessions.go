package qwen

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

func (provider) Sessions(ctx context.Context, env tracecore.Env) ([]agent.Session, error) {
	dir := projectsDir(env)
	found, err := fs.Glob(os.DirFS(dir), "*/chats/*.jsonl")
	var sessions []agent.Session
	for _, chat := range found {
		path := filepath.Join(dir, chat)
		first := native.FirstOf(path)
		id := strings.TrimSuffix(filepath.Base(path), ".jsonl")
		if first.Get("sessionId").Exists() {
			sessions = append(sessions, agent.Session{ID: id, Agent: name, Transcript: path, Home: native.Keep(first.Get("cwd"))})
		}
	}
	return sessions, errors.Join(err, ctx.Err())
}
