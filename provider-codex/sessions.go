package codex

import (
	"context"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

// Sessions leaves out the threads of subagents, which Locate finds with their root.
func (provider) Sessions(ctx context.Context, env tracecore.Env) ([]agent.Session, error) {
	var sessions []agent.Session
	listed := map[string]bool{}
	for _, path := range listRollouts(userDir(env), "", "") {
		id := threadID(path)
		meta := header(path)
		parent := meta.Get("parent_thread_id").Str + meta.Get("source.subagent.thread_spawn.parent_thread_id").Str
		if !listed[id] && !listed[parent] {
			sessions = append(sessions, agent.Session{ID: id, Agent: name, Transcript: path, Home: native.Keep(meta.Get("cwd"))})
		}
		listed[id] = true
	}
	return sessions, ctx.Err()
}
