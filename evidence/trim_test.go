package evidence_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/tracecore/stream"
)

func TestASetWithoutResultsKeepsOnlyWhatWasSaidAndCalled(t *testing.T) {
	t.Parallel()
	var in bytes.Buffer
	w := stream.NewWriter(&in)
	require.NoError(t, w.Header("claude-code", "s1"))
	for _, entry := range []string{
		`{"type":"user","message":{"role":"user","content":"<ide_selection>PRIVATE</ide_selection>the prompt"}}`,
		`{"type":"user","message":{"role":"user","content":"<bash-stdout>PRIVATE</bash-stdout>"}}`,
		`{"type":"user","isCompactSummary":true,"message":{"role":"user","content":"PRIVATE"}}`,
		`{"type":"attachment","attachment":{"content":"PRIVATE"}}`,
		`{"type":"assistant","message":{"role":"assistant","content":[{"type":"thinking","thinking":"PRIVATE"},{"type":"text","text":"the reply"},{"type":"tool_use","id":"c1","name":"Bash","input":{"command":"the call"}}]}}`,
		`{"type":"user","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","is_error":true,"content":"PRIVATE"}]},"toolUseResult":"PRIVATE","source_event":{"output":"PRIVATE"}}`,
	} {
		require.NoError(t, w.Entry("main", []byte(entry)))
	}
	for kind, value := range map[string]any{
		stream.MaterialType: stream.Material{ID: "m", Kind: "ticket", Title: "PRIVATE", Files: []stream.MaterialFile{{Path: "a.md", Text: "PRIVATE"}}},
		stream.SummaryType:  stream.Summary{SchemaVersion: "v1", Agent: stream.Agent{Name: "claude-code"}, Session: stream.Session{ID: "s1"}, Usage: &stream.Usage{Input: 7}},
		stream.GitType:      stream.Git{Branch: "main", Head: &stream.Commit{ID: string(bytes.Repeat([]byte("a"), 40)), Message: "the message"}},
		stream.ChangesType:  stream.Changes{Commits: []stream.CommitRef{{ID: "c1", Subject: "One thing"}}},
	} {
		require.NoError(t, w.Write(kind, value))
	}
	require.NoError(t, w.Write(stream.EndType, stream.End{Redaction: &stream.Redaction{Count: 2, Rules: []string{"jwt", "key"}}}))
	wholeDir := t.TempDir()
	require.NoError(t, evidence.Assemble(t.Context(), &in, wholeDir, evidence.Options{}))
	whole, err := evidence.Open(os.DirFS(wholeDir))
	require.NoError(t, err)

	dir := t.TempDir()
	require.NoError(t, whole.WithoutResults(t.Context(), dir))
	set, err := evidence.Open(os.DirFS(dir))
	require.NoError(t, err)
	var all string
	for _, name := range set.Files() {
		data, err := os.ReadFile(dir + "/" + name)
		require.NoError(t, err)
		all += string(data)
	}
	assert.NotContains(t, all, "PRIVATE")
	for _, kept := range []string{"the prompt", "the reply", "the call", "the message", `"is_error":true`, "jwt,key"} {
		assert.Contains(t, all, kept)
	}
	require.Len(t, set.Document.Warnings, 1)
	assert.Contains(t, set.Document.Warnings[0], "shared only prompts")
	assert.Equal(t, whole.Document.Summary, set.Document.Summary)
	assert.Equal(t, whole.Document.Git, set.Document.Git)
	assert.Equal(t, whole.Head, set.Head)

	whole.Redacted = false
	assert.ErrorIs(t, whole.WithoutResults(t.Context(), t.TempDir()), evidence.ErrUnredacted)
}
