package session_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/past"
	"github.com/trace/trace/tracecore/workspace"
)

// oldAgent has one session, with one prompt and one request.
type oldAgent struct{ agent.Provider }

func (oldAgent) Info() agent.Info { return agent.Info{Name: "old"} }

func (oldAgent) Locate(s agent.Session, _ tracecore.Env) ([]agent.Source, error) {
	return []agent.Source{{Name: "main", Path: s.Transcript}}, nil
}

func (oldAgent) Read(_ context.Context, _ agent.Transcript, emit func(agent.Entry) error) (agent.Summary, error) {
	summary := agent.Summary{Responses: []agent.Response{{Model: "no-price", Tokens: agent.Tokens{Input: 7}}}}
	return summary, emit(agent.Entry{Stream: agent.MainStream, JSON: []byte(`{"type":"user","message":{"role":"user","content":"Use hunter2."}}`)})
}

// streamMasker redacts only streams, so what is masked later was masked at the import.
type streamMasker struct{}

func (streamMasker) Text(text string) string  { return text }
func (streamMasker) JSON(value []byte) []byte { return value }

func (streamMasker) Stream(out io.Writer, in io.Reader, _ string) error {
	data, err := io.ReadAll(in)
	if err == nil {
		_, err = out.Write(bytes.ReplaceAll(data, []byte("hunter2"), []byte("MASK")))
	}
	return err
}

func TestImportedSessionIsKeptRedacted(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	w := workspace.Outside(root, filepath.Join(root, "trace"), nil)
	old := past.Session{Session: agent.Session{ID: "old", Transcript: filepath.Join(root, "old.jsonl")}, Provider: oldAgent{}}
	require.NoError(t, os.WriteFile(old.Transcript, nil, 0o600))
	require.NoError(t, session.Import(t.Context(), w, old, streamMasker{}))
	require.NoError(t, os.Remove(old.Transcript))

	redactor := func() (session.Redactor, error) { return streamMasker{}, nil }
	reader := session.NewReader(session.Options{Stores: []session.Store{session.ImportedIn(w)}, Redactor: redactor})
	list, err := reader.List(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, list, 1)
	assert.Equal(t, "Use MASK.", list[0].FirstPrompt)
	assert.EqualValues(t, 7, list[0].UnpricedTokens)
	whole, err := reader.Load(t.Context(), "old")
	require.NoError(t, err)
	assert.Equal(t, session.Imported, whole.Source)
	assert.Len(t, whole.Messages, 1)
	assert.Equal(t, []string{"old"}, reader.ActiveSince(t.Context(), time.Time{}))
	_, itemised := reader.Spending(t.Context(), "old")
	assert.True(t, itemised)
}

func TestStoredImportOfVersion1(t *testing.T) {
	t.Parallel()
	w := workspace.Outside(t.TempDir(), t.TempDir(), nil)
	require.NoError(t, os.CopyFS(w.Private("imported"), os.DirFS("testdata/imported-v1")))
	reader := readerOf(session.ImportedIn(w))
	whole, err := reader.Load(t.Context(), "old")
	require.NoError(t, err)
	assert.Equal(t, "Use MASK.", whole.FirstPrompt)
	assert.Equal(t, "/home/dev/project", whole.WorkDir)
	spending, _ := reader.Spending(t.Context(), "old")
	assert.Equal(t, []agent.Response{{Model: "no-price", Tokens: agent.Tokens{Input: 7}}}, spending.Requests)
}
