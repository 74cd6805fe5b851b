package views

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
)

func TestExportGitAI(t *testing.T) {
	t.Parallel()
	s := tell(t)
	s.Git("notes", "--ref=ai", "add", "-m", "theirs", "HEAD~1")
	result := s.Must("trace", "export", "--format", "git-ai")
	assert.Contains(t, result.Stderr, "Added 2 notes to refs/notes/ai, and kept 1")
	assert.Equal(t, "theirs", s.Git("notes", "--ref=ai", "show", "HEAD~1"))

	sum := sha256.Sum256([]byte("claude:" + s.second.ID))
	key := fmt.Sprintf("s_%x", sum[:7])
	lines, metadata, _ := strings.Cut(s.Git("notes", "--ref=ai", "show", "HEAD"), "\n---\n")
	assert.Regexp(t, `^"lib/two words.py"\n  `+key+`::t_[0-9a-f]{14} 1-5$`, lines)
	assert.JSONEq(t, fmt.Sprintf(`{"schema_version":"authorship/3.0.0","base_commit_sha":%q,"prompts":{},
		"sessions":{%q:{"agent_id":{"tool":"claude","id":%q,"model":%q},"human_author":"=Ann <ann@example.com>"}}}`,
		s.Git("rev-parse", "HEAD"), key, s.second.ID, fakeclaude.Model), metadata)

	tip := s.Git("rev-parse", "refs/notes/ai")
	assert.Contains(t, s.Must("trace", "export", "--format", "git-ai").Stderr, "Added 0 notes")
	assert.Equal(t, tip, s.Git("rev-parse", "refs/notes/ai"))
	s.Git("push", "-q")
	assert.NotContains(t, s.Git("ls-remote", "origin"), "refs/notes/ai")
}

func TestExportAgentTrace(t *testing.T) {
	t.Parallel()
	s := tell(t)
	out := s.Must("trace", "export", "--format", "agent-trace", "start..").Stdout
	assert.Equal(t, out, s.Must("trace", "export", "--format", "agent-trace", "start..").Stdout)
	records := strings.Split(strings.TrimSpace(out), "\n")
	require.Len(t, records, 3)
	assert.Contains(t, records[0], `"revision":"`+s.Git("rev-parse", "HEAD~2"))
	assert.Contains(t, records[1], `{"type":"ai","model_id":"anthropic/`+fakeclaude.Model+`"},"ranges":[{"start_line":4,"end_line":5}]`)
	t.Run("schema", func(t *testing.T) { validateAgentTrace(t, records) })
}

func validateAgentTrace(t *testing.T, records []string) {
	schemaFile, err := filepath.Abs("../../../shared/facts/schemas/agent-trace-record.schema.json")
	require.NoError(t, err)
	if _, err := os.Stat(schemaFile); err != nil {
		t.Skip("the Agent Trace schema is not beside the checkout")
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(schemaFile)
	require.NoError(t, err)
	for _, record := range records {
		assert.NoError(t, schema.Validate(decode[any](t, record)), record)
	}
}
