package serve

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/trace/trace/lessons/internal/briefing"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/git"
)

// beforeCompact saves the handoff for later: what is said now would be compacted away.
func (s server) beforeCompact(ctx context.Context) error {
	if err := s.state.Reset(); err != nil || s.Read == nil {
		return err
	}
	stream := agent.MainStream
	if s.Event.Subagent != "" {
		stream = s.Event.Subagent
	}
	var conversation briefing.Conversation
	err := s.Read(func(entry agent.Entry) error {
		var message agent.Message
		if entry.Stream == stream && json.Unmarshal(entry.JSON, &message) == nil {
			conversation.Add(message)
		}
		return nil
	})
	if conversation.Characters == 0 {
		return err
	}
	// The rest of the room is for the instructions, and for what else the hook has to say.
	limit := min(s.room, defaultLimit) * 2 / 3
	return errors.Join(err, s.state.SaveHandoff(conversation.Handoff(RecentCommits(ctx, s.Root, s.Env), limit)))
}

// RecentCommits returns the last ten subjects, or "" where git cannot tell.
func RecentCommits(ctx context.Context, root string, env tracecore.Env) string {
	if root == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	out, _ := git.Runner{Dir: root, Env: git.Detached(env)}.Output(ctx, "log", "-10", "--no-show-signature", "--format=%h %s")
	return string(out)
}
