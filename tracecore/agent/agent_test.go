package agent_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/agent"
)

func TestSummaryCountsMessages(t *testing.T) {
	t.Parallel()
	var summary agent.Summary
	for _, line := range []string{
		`{"type":"assistant","timestamp":"2026-01-01T00:00:09Z","message":{"content":[{"type":"tool_use","name":"Read"},{"type":"tool_use","name":"Read"}]}}`,
		`{"type":"user","timestamp":"2026-01-01T00:00:01Z","message":{"content":"hello"}}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","content":"ok"}]}}`,
	} {
		var message agent.Message
		require.NoError(t, json.Unmarshal([]byte(line), &message))
		summary.Count(message)
	}
	assert.Equal(t, map[string]int{"Read": 2}, summary.Tools)
	assert.Equal(t, []int{2, 1}, []int{summary.UserMessages, summary.AssistantMessages})
	assert.Equal(t, 8*time.Second, summary.Ended.Sub(summary.Started))
}

func TestWarningsAreDistinctAndBounded(t *testing.T) {
	t.Parallel()
	var summary agent.Summary
	for i := range 200 {
		summary.Warn("line %d", i/2)
	}
	assert.Len(t, summary.Warnings, 50)
	assert.Equal(t, "line 1", summary.Warnings[1])
}

func TestTextStaysAsWritten(t *testing.T) {
	t.Parallel()
	var blocks agent.Blocks
	require.NoError(t, json.Unmarshal([]byte(`"a <b>"`), &blocks))
	assert.Equal(t, "a <b>", blocks.Text())
	data, err := agent.Marshal(blocks)
	require.NoError(t, err)
	assert.Equal(t, `[{"type":"text","text":"a <b>"}]`, string(data))
}

func TestTokensAdd(t *testing.T) {
	t.Parallel()
	tokens := agent.Tokens{Input: 1, Output: 2, CacheRead: 3, CacheWrite: 4, CacheWrite1h: 5}
	assert.Equal(t, agent.Tokens{Input: 2, Output: 4, CacheRead: 6, CacheWrite: 8, CacheWrite1h: 10}, tokens.Plus(tokens))
}
