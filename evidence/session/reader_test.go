package session_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/gittest"
	"github.com/trace/trace/tracecore/stream"
	"github.com/trace/trace/tracecore/workspace"
)

// fullMasker redacts texts and values too.
type fullMasker struct{ streamMasker }

func (m fullMasker) Text(text string) string { return string(m.JSON([]byte(text))) }

func (fullMasker) JSON(value []byte) []byte {
	return bytes.ReplaceAll(value, []byte("hunter2"), []byte("MASK"))
}

func readerOf(stores ...session.Store) *session.Reader {
	return session.NewReader(session.Options{Stores: stores, Redactor: func() (session.Redactor, error) { return fullMasker{}, nil }})
}

// recording returns a repository whose hooks saw the session s1, with a spec and a hint.
func recording(t *testing.T) (workspace.Workspace, collect.Session, session.Store) {
	repo := gittest.New(t)
	w, err := workspace.Open(t.Context(), repo.Root, repo.Env)
	require.NoError(t, err)
	state := workspace.Session{Session: agent.Session{ID: "s1", Home: repo.Root, Transcript: repo.Path("../log.jsonl")}}
	require.NoError(t, w.SaveSession(state))
	repo.Write("../log.jsonl", "{}\n")
	repo.Write(".chainloop/specs/s1/task.md", "---\nkind: ticket\n---\nLog in with hunter2")
	require.NoError(t, collect.AddNote(w, "s1", collect.Note{Kind: "hint", Lesson: "L1"}))
	store := session.RecordedIn(w, func(string) (agent.Provider, error) { return oldAgent{}, nil })
	return w, collect.Session{Workspace: w, Provider: oldAgent{}, State: state}, store
}

func TestASessionReadsTheSameFromEveryStore(t *testing.T) {
	t.Parallel()
	w, collected, recorded := recording(t)
	var raw bytes.Buffer
	require.NoError(t, collected.WriteStream(t.Context(), &raw))
	require.NoError(t, evidence.Assemble(t.Context(), &raw, w.EvidenceDir("s1"), evidence.Options{UnsafeAllowUnredacted: true}))
	shared := session.Sets{
		List: func(context.Context) (map[string]string, error) { return map[string]string{"s1": "v1"}, nil },
		Open: func(context.Context, string) (*evidence.Set, error) {
			return evidence.Open(os.DirFS(w.EvidenceDir("s1")))
		},
	}
	for source, store := range map[session.Source]session.Store{session.Recorded: recorded, session.Stored: session.StoredIn(w), session.Shared: shared} {
		reader := readerOf(store)
		list, err := reader.List(t.Context(), nil)
		require.NoError(t, err)
		require.Len(t, list, 1, source)
		assert.Equal(t, source, list[0].Source)
		assert.Equal(t, "Use MASK.", list[0].FirstPrompt, source)
		assert.EqualValues(t, 7, list[0].UnpricedTokens, source)

		whole, err := reader.Load(t.Context(), "s1")
		require.NoError(t, err)
		assert.Equal(t, "Use MASK.", whole.Messages[0].Prompt(), source)
		require.Len(t, whole.Specs, 1, source)
		assert.Equal(t, "Log in with MASK", whole.Specs[0].Body(), source)
		require.Len(t, whole.Notes, 1, source)
		assert.Equal(t, "L1", whole.Notes[0].Lesson)
	}
}

func TestAForgottenSessionIsInNoStore(t *testing.T) {
	t.Parallel()
	w, _, recorded := recording(t)
	reader := readerOf(recorded)
	require.Equal(t, []string{"s1"}, reader.ActiveSince(t.Context(), time.Time{}))
	require.Len(t, collect.Notes(w, "s1"), 1)

	require.NoError(t, w.Withhold("s1", workspace.Forgotten))
	assert.Empty(t, reader.IDs(t.Context()))
	_, err := reader.Load(t.Context(), "s1")
	require.ErrorIs(t, err, session.ErrUnknown)
	require.NoError(t, collect.Remove(t.Context(), w, "s1"))
	assert.NoDirExists(t, w.SessionPath("s1"))
	assert.NoDirExists(t, filepath.Join(w.Root, ".chainloop", "specs", "s1"))
}

func TestATeammatesSetIsNotTakenAtItsWord(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var stamped bytes.Buffer
	out := stream.NewWriter(&stamped)
	require.NoError(t, out.Header("old", "theirs"))
	require.NoError(t, out.Entry(agent.MainStream, []byte(`{"type":"user","message":{"role":"user","content":"hunter2"}}`)))
	require.NoError(t, out.Write(stream.SummaryType, stream.Summary{SchemaVersion: "v1", Agent: stream.Agent{Name: "old"}, Session: stream.Session{ID: "theirs"}}))
	require.NoError(t, out.Write(stream.EndType, stream.End{Redaction: &stream.Redaction{}}))
	require.NoError(t, evidence.Assemble(t.Context(), &stamped, dir, evidence.Options{}))
	reader := readerOf(session.Sets{
		List: func(context.Context) (map[string]string, error) {
			return map[string]string{"theirs": "v1", "mine": "v1"}, nil
		},
		Open: func(context.Context, string) (*evidence.Set, error) { return evidence.Open(os.DirFS(dir)) },
	})
	var texts []string
	_, err := reader.Stream(t.Context(), "theirs", func(m conversation.Message) error {
		texts = append(texts, m.Body.Content.Text())
		return nil
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"MASK"}, texts)

	list, err := reader.List(t.Context(), nil)
	require.NoError(t, err)
	assert.Len(t, list, 1)
	assert.Equal(t, []string{"session mine: its shared set belongs to another session"}, reader.Warnings())
}

func TestTotalsAreListedAndResolvedButHaveNoConversation(t *testing.T) {
	t.Parallel()
	totals := session.TotalsFrom(func(context.Context) (map[string]stream.Summary, error) {
		return map[string]stream.Summary{"abc1": {Usage: &stream.Usage{CostUSD: 2}}, "abd2": {}}, nil
	})
	unreachable := session.Sets{List: func(context.Context) (map[string]string, error) { return nil, errors.New("no refs") }}
	reader := readerOf(unreachable, totals)

	id, err := reader.Resolve(t.Context(), "abc")
	require.NoError(t, err)
	summary := reader.Summaries(t.Context(), []string{id}, nil)["abc1"]
	assert.Equal(t, session.Totals, summary.Source)
	assert.InDelta(t, 2, summary.Usage.CostUSD, 0)
	_, err = reader.Load(t.Context(), id)
	assert.ErrorContains(t, err, "only its totals were shared")
	_, err = reader.Resolve(t.Context(), "ab")
	assert.ErrorContains(t, err, "2 sessions start with")
	_, err = reader.Resolve(t.Context(), "x")
	assert.ErrorIs(t, err, session.ErrUnknown)
	assert.Contains(t, reader.Warnings(), "the shared sessions cannot be listed: no refs")
}
