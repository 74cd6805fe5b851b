package cursor

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

func (p provider) Read(ctx context.Context, transcript agent.Transcript, emit func(agent.Entry) error) (agent.Summary, error) {
	session := transcript.Session
	summary := agent.Summary{SessionID: session.ID, AgentVersion: session.AgentVersion}
	if session.ID == "" && session.Transcript != "" {
		summary.SessionID = strings.TrimSuffix(filepath.Base(session.Transcript), extension)
	}
	log, err := readHookLog(ctx, transcript.Sources, &summary)
	defer log.close()
	if err != nil {
		return summary, err
	}
	r := reader{provider: p, Writer: native.Writer{Summary: &summary, Emit: emit}, log: log, home: session.Home, tasks: map[string]agent.Subagent{}}
	if source, ok := native.Find(transcript.Sources, mainSource); !ok {
		summary.Warn("Cursor wrote no transcript")
	} else if _, err := r.conversation(ctx, source, agent.MainStream); err != nil {
		return summary, err
	}
	for _, source := range native.Named(transcript.Sources, subagentPrefix, extension) {
		id := strings.TrimSuffix(strings.TrimPrefix(source.Name, subagentPrefix), extension)
		firstPrompt, err := r.conversation(ctx, source, id)
		if err != nil {
			return summary, err
		}
		task := r.tasks[firstPrompt]
		hook := log.subagents[id]
		summary.Subagents = append(summary.Subagents, agent.Subagent{ID: id, Type: cmp.Or(hook.Type, task.Type), Description: cmp.Or(hook.Text, task.Description)})
	}
	if max(len(log.subagents), len(r.tasks)) > len(summary.Subagents) {
		summary.Warn("the conversations of some subagents are not available")
	}

	summary.Responses = log.responses
	summary.Files = r.files.Sorted()
	summary.Model = cmp.Or(native.MainModel(log.responses), log.model, session.Model)
	if len(log.responses) == 0 {
		summary.Warn("Cursor reports tokens only to the hook at the end of an interactive turn, and there was none")
	}
	if !session.FirstSeen.IsZero() {
		summary.Saw(session.FirstSeen)
		summary.Saw(session.FirstSeen.Add(log.duration))
	}
	return summary, nil
}

type reader struct {
	provider
	native.Writer
	log   *hookLog
	home  string
	files native.Files
	tasks map[string]agent.Subagent // by the key of their prompt
}
