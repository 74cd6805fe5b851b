package capture

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/gittest"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

// session plays an agent in a repository whose file "a" holds the lines 1, 2 and 3.
type session struct {
	gittest.Repo
	home     workspace.Workspace
	recorder Recorder
	info     agent.Info
	id       string
	calls    int
	// listed is what its transcript shows.
	listed []agent.Call
}

func newSession(t testing.TB, initArgs ...string) *session {
	t.Helper()
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	s := &session{Repo: gittest.New(t, initArgs...), info: agent.Info{Name: "test"}, id: "s1"}
	s.Write(".chainloop.yml", "traceStorage: LOCAL\n")
	s.Write("a", "1\n2\n3\n")
	s.Commit("base")
	s.home = s.open(".")
	s.recorder = Recorder{
		Open: func(ctx context.Context, root string) (workspace.Workspace, bool) {
			w, err := workspace.Open(ctx, root, s.Env)
			return w, err == nil && w.Config.Enabled()
		},
		Calls: func(workspace.Workspace, string, time.Time) ([]agent.Call, error) { return s.listed, nil },
	}
	return s
}

func (s *session) open(dir string) workspace.Workspace {
	w, err := workspace.Open(s.T.Context(), s.Path(dir), s.Env)
	require.NoError(s.T, err)
	return w
}

func (s *session) other() *session {
	other := *s
	other.id = "s2"
	return &other
}

func (s *session) fire(event agent.Event) Outcome {
	s.T.Helper()
	event.Session, event.Cwd = s.id, s.Root
	outcome, err := s.recorder.Observe(s.T.Context(), s.home, s.info, event)
	assert.NoError(s.T, err)
	return outcome
}

func (s *session) begin(call agent.Call) agent.Call {
	s.T.Helper()
	s.calls++
	call.ID = fmt.Sprintf("../call\n%d", s.calls)
	s.fire(agent.Event{Kind: agent.BeforeTool, Call: call})
	return call
}

func (s *session) end(call agent.Call) Outcome {
	s.T.Helper()
	return s.fire(agent.Event{Kind: agent.AfterTool, Call: call})
}

func shellCall(command string) agent.Call {
	return agent.Call{Kind: agent.ShellCall, Tool: "shell", Command: command}
}

func fileCall(edits ...agent.FileEdit) agent.Call {
	return agent.Call{Kind: agent.FileCall, Edits: edits}
}

func (s *session) replacing(name, old, fresh string) agent.FileEdit {
	return agent.FileEdit{Path: s.Path(name), Replacements: []agent.Replacement{{Old: old, New: fresh}}}
}

func (s *session) writing(name, content string) agent.FileEdit {
	return agent.FileEdit{Path: s.Path(name), Content: &content}
}

func (s *session) run(command string) Outcome {
	s.T.Helper()
	call := s.begin(shellCall(command))
	s.Sh(command)
	return s.end(call)
}

func (s *session) write(name, content string) Outcome {
	s.T.Helper()
	call := s.begin(fileCall(s.writing(name, content)))
	s.Write(name, content)
	return s.end(call)
}

func (s *session) checkpoint(origin Origin) {
	s.T.Helper()
	require.NoError(s.T, s.recorder.Checkpoint(s.T.Context(), s.home, origin))
}

func (s *session) age(name string, by time.Duration) {
	require.NoError(s.T, os.Chtimes(s.Path(name), time.Time{}, time.Now().Add(-by)))
}

func (s *session) facts(w workspace.Workspace) []journal.Fact {
	facts, _, damaged, err := w.Journal().Read(nil)
	require.NoError(s.T, err)
	require.Zero(s.T, damaged)
	return facts
}

// changes spells each change as "claim path<from: before -> after", with a space for each line end.
func (s *session) changes(w workspace.Workspace) (list []string) {
	text := func(content journal.Content) string {
		if id, ok := content.Blob(); ok {
			out, err := w.Git().Line(s.T.Context(), "cat-file", "blob", id)
			require.NoError(s.T, err)
			return out
		}
		if content == "" || content == journal.Unread {
			return "(" + string(content) + ")"
		}
		data, err := w.Journal().Load(content)
		require.NoError(s.T, err)
		return string(data)
	}
	for _, fact := range s.facts(w) {
		for _, c := range fact.Changes {
			line := fmt.Sprintf("%s %s: %s -> %s", c.Claim, strings.TrimSuffix(c.Path+"<"+c.From, "<"), text(c.Before), text(c.After))
			if c.Late {
				line = "late " + line
			}
			if fact.Session != "s1" {
				line += " by " + fact.Session
			}
			list = append(list, strings.Join(strings.Fields(line), " "))
		}
	}
	return list
}

func (s *session) expect(want ...string) {
	s.T.Helper()
	assert.Equal(s.T, want, s.changes(s.home))
}

func (s *session) stateFiles() []string { return (&site{s.home}).stateFiles("") }
