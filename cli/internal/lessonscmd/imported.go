package lessonscmd

import (
	"context"
	"io"

	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/lessons/command"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/workspace"
)

// importedSessions lists what trace import kept, without the sessions that hooks have recorded since.
func importedSessions(ctx context.Context, w workspace.Workspace, recorded []command.Session) []command.Session {
	reader := session.NewReader(session.Options{
		Stores:   []session.Store{session.ImportedIn(w)},
		Redactor: func() (session.Redactor, error) { return asImported{}, nil },
	})
	isRecorded := map[string]bool{}
	for _, s := range recorded {
		isRecorded[s.ID] = true
	}
	var sessions []command.Session
	for _, id := range reader.IDs(ctx) {
		if isRecorded[id] {
			continue
		}
		read := func(emit func(agent.Entry) error) error {
			_, err := reader.Stream(ctx, id, func(m conversation.Message) error {
				entry, err := agent.Marshal(m.Message)
				if err != nil {
					return err
				}
				return emit(agent.Entry{Stream: m.Stream, JSON: entry})
			})
			return err
		}
		sessions = append(sessions, command.Session{ID: id, Dir: w.Primary, Revision: reader.Version(ctx, id), Read: read})
	}
	return sessions
}

// asImported spares a second redaction of whole sessions. A scan redacts the little that it stores.
type asImported struct{}

func (asImported) Text(text string) string  { return text }
func (asImported) JSON(value []byte) []byte { return value }

func (asImported) Stream(out io.Writer, in io.Reader, _ string) error {
	_, err := io.Copy(out, in)
	return err
}
