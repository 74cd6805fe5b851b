// Package recording connects the providers to the libraries that record.
package recording

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"strconv"
	"time"

	"github.com/trace/trace/attribution/capture"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/workspace"
)

// ErrUnknownSession means that this clone did not record a session.
var ErrUnknownSession = errors.New("no such session here")

// Recorder returns a recorder that reaches the checkouts that open accepts.
func Recorder(now func() time.Time, open func(context.Context, string) (workspace.Workspace, bool)) capture.Recorder {
	return capture.Recorder{Open: open, Calls: callsThatRan, Stamp: transcriptStamp, Now: now}
}

func recorderOfOptedIn(env tracecore.Env, now func() time.Time) capture.Recorder {
	return Recorder(now, func(ctx context.Context, root string) (workspace.Workspace, bool) {
		other, err := workspace.Open(ctx, root, env)
		return other, err == nil && other.Config.Enabled()
	})
}

// Checkpoint brings the journal up to date with the calls that are still open.
func Checkpoint(ctx context.Context, w workspace.Workspace, now func() time.Time) error {
	return recorderOfOptedIn(w.Env, now).Checkpoint(ctx, w, Origin(w.Env))
}

// End closes a session whose agent has exited, whether or not its last hook fired.
func End(ctx context.Context, c console.Console, w workspace.Workspace, id string) error {
	session, err := Session(w, id)
	if err != nil {
		return err
	}
	event := agent.Event{Kind: agent.SessionEnd, Session: id, Home: session.State.Home, Cwd: c.Dir, Model: session.State.Model}
	_, err = recorderOfOptedIn(c.Env, c.Now).Observe(ctx, w, session.Provider.Info(), event)
	_, collectErr := session.Observe(ctx, event)
	return errors.Join(err, collectErr)
}

// Origin tells which agent's shell env belongs to. It is zero for a person's.
func Origin(env tracecore.Env) capture.Origin {
	var origin capture.Origin
	for _, provider := range registry.All() {
		marker, ok := provider.(agent.ShellMarker)
		if !ok {
			continue
		}
		if session, call, ok := marker.InShell(env); ok && origin.Session == "" {
			origin = capture.Origin{Agent: provider.Info().Name, Session: session, Call: call}
		}
	}
	return origin
}

// Session opens a recorded session with its provider.
func Session(w workspace.Workspace, id string) (collect.Session, error) {
	state, err := w.Session(id)
	if errors.Is(err, fs.ErrNotExist) {
		return collect.Session{}, fmt.Errorf("%w: %q (trace sessions lists them)", ErrUnknownSession, id)
	}
	if err != nil {
		return collect.Session{}, err
	}
	provider, err := registry.Recorded(state.Agent)
	return collect.Session{Workspace: w, Provider: provider, State: state}, err
}

// callsThatRan reads the agent's own files, which spares a commit the copying of a transcript.
func callsThatRan(w workspace.Workspace, id string, since time.Time) ([]agent.Call, error) {
	session, err := Session(w, id)
	lister, ok := session.Provider.(agent.CallLister)
	if errors.Is(err, ErrUnknownSession) || (err == nil && !ok) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	transcript, err := session.Live()
	if err != nil {
		return nil, err
	}
	return lister.Calls(transcript, since)
}

// transcriptStamp sums up the places, sizes and times of the files that [callsThatRan] reads.
func transcriptStamp(w workspace.Workspace, id string) string {
	session, err := Session(w, id)
	if err != nil {
		return ""
	}
	transcript, err := session.Live()
	if err != nil {
		return ""
	}
	sum := fnv.New64a()
	for _, source := range transcript.Sources {
		info, err := os.Stat(source.Path)
		if err != nil {
			return ""
		}
		_, _ = fmt.Fprintln(sum, source.Path, info.Size(), info.ModTime().UnixNano())
	}
	return strconv.FormatUint(sum.Sum64(), 16)
}
