package codex

import (
	"cmp"
	"context"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

// Stored puts the thread of each subagent with its root. One whose root is gone is a session of its own.
func (provider) Stored(ctx context.Context, env tracecore.Env) ([]agent.StoredSession, error) {
	var sessions []agent.StoredSession
	places := map[string]int{} // by thread id
	// Thread ids grow with time, so a parent is met before its children.
	for _, path := range listRollouts(userDir(env), "", "") {
		id := threadID(path)
		if _, listed := places[id]; listed {
			continue
		}
		meta := native.Members(header(path), "parent_thread_id", "source", "cwd")
		parent := cmp.Or(meta["parent_thread_id"].Str, meta["source"].Get("subagent.thread_spawn.parent_thread_id").Str)
		if root, isChild := places[parent]; isChild {
			places[id] = root
			sessions[root].Sources = append(sessions[root].Sources, sourceAt(subagentPrefix+id, path))
			continue
		}
		places[id] = len(sessions)
		sessions = append(sessions, agent.StoredSession{Transcript: agent.Transcript{
			Session: agent.Session{ID: id, Agent: name, Transcript: path, Home: native.Keep(meta["cwd"])},
			Sources: []agent.Source{sourceAt(agent.MainStream, path)},
		}})
	}
	return sessions, ctx.Err()
}
