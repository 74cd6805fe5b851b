package controlplane_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/evidence/controlplane"
	"github.com/trace/trace/tracecore/workspace"
)

func TestStoredQueueOfVersion1(t *testing.T) {
	t.Parallel()
	ws := workspace.Outside(t.TempDir(), t.TempDir(), nil)
	require.NoError(t, os.CopyFS(ws.Private(), os.DirFS("testdata/v1")))
	uploads, err := controlplane.Pending(ws)
	require.NoError(t, err)
	target := controlplane.Target{Organization: "acme", Project: "shop", Version: "1.2", Workflow: "ai-coding-session", Contract: "strict"}
	assert.Equal(t, []controlplane.Upload{{Session: "s1", Target: target}}, uploads)

	require.NoError(t, controlplane.Cancel(ws, "s1"))
	uploads, err = controlplane.Pending(ws)
	require.NoError(t, err)
	assert.Empty(t, uploads)
}
