package claude_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	claude "github.com/trace/trace/provider-claude"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/past"
)

// The second line holds two rows, and the last one is torn.
const oldSession = `{"type":"assistant","cwd":"/work","timestamp":"2026-03-01T09:00:00Z","message":{"id":"m1","model":"a","content":[{"type":"tool_use","id":"edit","name":"Edit","input":{"file_path":"a.py","old_string":"x","new_string":"y"}},{"type":"tool_use","id":"refused","name":"Write","input":{"file_path":"b.py","content":"z"}}],"usage":{"output_tokens":5,"speed":"fast","iterations":[{"type":"message","output_tokens":5},{"type":"advisor_message","model":"b","output_tokens":9}]}}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"edit"}]},"toolUseResult":{"originalFile":null,"structuredPatch":[{"oldStart":3,"lines":["-x","+y"]}]}}{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"refused","is_error":true}]}}
{"type":"progress","cwd":"/work","timestamp":"2026-03-01T09:00:05Z","data":{"message":{"type":"assistant","message":{"content":[{"type":"tool_use","id":"child","name":"Write","input":{"file_path":"c.py","content":"z"}}]}}}}
{"type":"progress","data":{"message":{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"child","content":"File created successfully at: c.py"}]}}}}
{"type":"assistant","message":{"id":"m2","usage":{"output_tokens":7`

func TestSessionThatNoHookSaw(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	env := tracecore.Env{"CLAUDE_CONFIG_DIR=" + dir}
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "projects", "work"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "projects", "work", "old.jsonl"), []byte(oldSession), 0o600))
	sessions, err := past.Find(t.Context(), []agent.Provider{claude.New()}, env)
	require.NoError(t, err)
	require.Len(t, sessions, 1)
	assert.Equal(t, "/work", sessions[0].Home)
	transcript, done, err := sessions[0].Open(t.Context(), env)
	defer done()
	require.NoError(t, err)

	calls, err := past.Calls(t.Context(), claude.New(), transcript)
	require.NoError(t, err)
	require.Len(t, calls, 2)
	assert.Equal(t, []agent.Hunk{{OldStart: 3, Lines: []string{"-x", "+y"}}}, calls[0].Hunks)
	assert.False(t, calls[0].Created)
	assert.True(t, calls[1].Created)

	requests, err := past.Requests(t.Context(), claude.New(), transcript)
	require.NoError(t, err)
	require.Len(t, requests, 2)
	assert.True(t, requests[0].Fast)
	assert.Equal(t, "b", requests[1].Model)
	assert.EqualValues(t, 9, requests[1].Tokens.Output)
}
