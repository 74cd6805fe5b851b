package cursor_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	cursor "github.com/trace/trace/provider-cursor"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/agenttest"
)

func TestStoredSessionsHaveTheirFolderAndTheirSubagents(t *testing.T) {
	home := t.TempDir()
	project := filepath.Join(home, "my-app", "web.ui")
	agenttest.Write(t, project, "README", "")
	agenttest.Write(t, home, "my/README", "")
	dir := ".cursor/projects/" + regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(project[1:], "-") + "/agent-transcripts/"
	agenttest.Write(t, home, dir+"root/root.jsonl", `{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Task","input":{"prompt":"Help."}}]}}`)
	agenttest.Write(t, home, dir+"child/child.jsonl", `{"role":"user","message":{"content":"Help."}}`)
	agenttest.Write(t, home, ".cursor/projects/gone/agent-transcripts/old.jsonl", `{"role":"user","message":{"content":"Hello."}}`)

	stored, err := cursor.New().(agent.StoreLister).Stored(t.Context(), tracecore.Env{"HOME=" + home})
	require.NoError(t, err)
	require.Len(t, stored, 2)
	assert.Equal(t, project, stored[0].Session.Home)
	assert.Len(t, stored[0].Sources, 2)
	assert.Equal(t, "old", stored[1].Session.ID)
	assert.Empty(t, stored[1].Session.Home)
}
