package hook

import (
	"context"
	"errors"

	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/lessons"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/workspace"
)

// serveLessons adds hints or a refusal to the reply, and notes them in the session's evidence.
func (h *handler) serveLessons(ctx context.Context, state workspace.Session) error {
	w := h.home
	if !w.Config.Lessons {
		return nil
	}
	request := lessons.Request{
		Event: h.event, Agent: h.provider.Info(), Used: len(h.reply.Context) + len(h.reply.Notice) + len("\n\n"),
		Root: w.Root, Primary: w.Primary, Env: w.Env, StateDir: w.Private("lessons"),
		Read: func(emit func(agent.Entry) error) error {
			transcript, err := collect.Session{Workspace: w, Provider: h.provider, State: state}.Transcript(ctx)
			if err == nil {
				_, err = h.provider.Read(ctx, transcript, emit)
			}
			return err
		},
	}
	if h.event.Kind == agent.SessionStart {
		if tool, err := h.console.Umbrella(); err == nil {
			request.Scan = []string{tool, "lessons", "scan", "--auto"}
		}
	}
	result, err := lessons.Serve(ctx, request)
	h.inform(result.Reply.Context)
	h.reply.Deny = result.Reply.Deny
	for _, fired := range result.Fired {
		note := collect.Note{Time: h.console.Now(), Kind: "hint", Lesson: fired.Slug, Call: h.event.Call.ID, Text: fired.Text}
		if fired.Refused {
			note.Kind = "refusal"
		}
		err = errors.Join(err, collect.AddNote(w, state.ID, note))
	}
	return err
}
