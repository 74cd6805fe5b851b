package project

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/gittest"
	"github.com/trace/trace/tracecore/workspace"
)

const reply = `{"type":"assistant","message":{"id":"m%d","model":"claude-sonnet-4-5","content":"Hi","usage":{"input_tokens":1000,"output_tokens":10}}}` + "\n"

func newWorkspace(t *testing.T) workspace.Workspace {
	repo := gittest.New(t)
	repo.Write("a.txt", "a\n")
	repo.Commit("Start")
	w, err := workspace.Open(t.Context(), repo.Path("."), repo.Runner().Env)
	require.NoError(t, err)
	return w
}

func recordSession(t *testing.T, w workspace.Workspace, id, content string) (transcript string) {
	transcript = filepath.Join(t.TempDir(), id+".jsonl")
	require.NoError(t, files.Append(transcript, fmt.Appendf(nil, `{"type":"user","message":{"content":%s}}`+"\n"+reply, content, 1)))
	require.NoError(t, w.SaveSession(workspace.Session{Session: agent.Session{ID: id, Agent: "claude-code", Transcript: transcript}}))
	return transcript
}

func TestASummaryIsKeptUntilItsSourcesChange(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	transcript := recordSession(t, w, "abc", `"Open the vault with sesame-123456"`)
	list := func() session.Summary {
		all, err := Open(w, Options{}).Sessions(t.Context())
		require.NoError(t, err)
		require.Len(t, all, 1)
		return all[0]
	}
	assert.EqualValues(t, 1000, list().Usage.Input)

	cached, err := os.ReadFile(w.Private("summaries.json"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(w.Private("summaries.json"), []byte(strings.Replace(string(cached), "Open", "Kept", 1)), 0o600))
	assert.Contains(t, list().FirstPrompt, "Kept", "the transcript is not read again")

	require.NoError(t, files.Append(transcript, fmt.Appendf(nil, reply, 2)))
	assert.EqualValues(t, 2000, list().Usage.Input)

	require.Contains(t, list().FirstPrompt, "sesame-123456")
	require.NoError(t, os.WriteFile(filepath.Join(w.Root, ".gitleaks.toml"), []byte("[[rules]]\nid = 'vault'\nregex = 'sesame-[0-9]+'\n"), 0o600))
	assert.NotContains(t, list().FirstPrompt, "sesame-123456")

	require.NoError(t, os.WriteFile(w.Private("summaries.json"), cached[:20], 0o600))
	assert.EqualValues(t, 2000, list().Usage.Input)
}

func TestAStoredSetReadsLikeTheRecording(t *testing.T) {
	t.Parallel()
	const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
	w := newWorkspace(t)
	recordSession(t, w, "abc", `[{"type":"text","text":"Like this"},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"`+png+`"}}]`)
	recorded, err := Open(w, Options{}).Session(t.Context(), "abc")
	require.NoError(t, err)
	image, found := recorded.Spec(recorded.Messages[0].Body.Content[1].Source.Digest)
	assert.True(t, found && !image.Text)

	live, err := recording.Session(w, "abc")
	require.NoError(t, err)
	raw := new(bytes.Buffer)
	require.NoError(t, live.WriteStream(t.Context(), raw))
	require.NoError(t, evidence.Assemble(t.Context(), raw, w.EvidenceDir("abc"), evidence.Options{UnsafeAllowUnredacted: true}))
	require.NoError(t, os.RemoveAll(w.SessionPath("abc")))
	stored, err := Open(w, Options{}).Session(t.Context(), "abc")
	require.NoError(t, err)
	assert.Equal(t, session.Stored, stored.Source)
	assert.Equal(t, recorded.Summary.Summary, stored.Summary.Summary)
	assert.Equal(t, recorded.Messages, stored.Messages)
	assert.Equal(t, recorded.Specs, stored.Specs)

	require.NoError(t, os.WriteFile(filepath.Join(w.EvidenceDir("abc"), "statement.json"), []byte("{"), 0o600))
	recordSession(t, w, "abd", `"Another"`)
	store := Open(w, Options{})
	all, err := store.Sessions(t.Context())
	require.NoError(t, err)
	assert.Len(t, all, 1)
	assert.Contains(t, store.TakeWarnings()[0], "session abc: damaged")
}

func TestResolve(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	for _, id := range []string{"abc", "abcd", "xyz"} {
		recordSession(t, w, id, `"Hello"`)
	}
	store := Open(w, Options{})
	for prefix, want := range map[string]string{"abc": "abc", "x": "xyz"} {
		id, err := store.SessionID(t.Context(), prefix)
		require.NoError(t, err)
		assert.Equal(t, want, id)
	}
	_, err := store.SessionID(t.Context(), "a")
	require.ErrorContains(t, err, "2 sessions start with")
	_, err = store.SessionID(t.Context(), "")
	require.ErrorIs(t, err, session.ErrUnknown)
	_, err = store.Session(t.Context(), "nope")
	require.ErrorIs(t, err, session.ErrUnknown)
}
