package collect

import (
	"context"
	"io"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/workspace"
)

// WritePast writes a session that no hook saw as a stream. It keeps nothing.
func WritePast(ctx context.Context, w io.Writer, provider agent.Provider, transcript agent.Transcript, env tracecore.Env) error {
	session := Session{Workspace: workspace.Outside(transcript.Session.Home, "", env), Provider: provider}
	session.State.Session = transcript.Session
	e := newEmitter(w, session)
	e.transcript = transcript
	return e.write(ctx, nil)
}
