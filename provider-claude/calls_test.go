package claude_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnInterruptionIsNoRefusal(t *testing.T) {
	t.Parallel()
	const declined = "The user doesn't want to proceed with this tool use."
	const record = `{"type":%q,"timestamp":"2026-01-01T00:00:00Z","message":{"content":[%s]}}`
	for result, refused := range map[string]bool{
		declined: true,
		declined + " Correction to the text above: this call was stopped while running.": false,
		"[Request interrupted by user for tool use]":                                     false,
		"Command timed out after 2m":                                                     false,
	} {
		transcript := agenttest.FromLines(t, provider, "s.jsonl",
			fmt.Sprintf(record, "assistant", `{"type":"tool_use","id":"t","name":"mcp__files__write","input":{"text":"x"}}`),
			fmt.Sprintf(record, "user", fmt.Sprintf(`{"type":"tool_result","tool_use_id":"t","is_error":true,"content":%q}`, result)))
		calls, err := provider.(agent.CallLister).Calls(transcript, time.Time{})
		require.NoError(t, err)
		require.Len(t, calls, 1)
		assert.Equal(t, refused, calls[0].Refused, result)
	}
}
