package clone

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/workspace"
)

func TestAStoredListOfRecordedCommitsStillOpens(t *testing.T) {
	t.Parallel()
	ws := workspace.Workspace{Dir: t.TempDir()}
	require.NoError(t, os.CopyFS(statePath(ws, ""), os.DirFS("testdata")))
	wasRecorded := everRecorded(ws)
	rest := strings.Repeat("0", 24)
	assert.True(t, wasRecorded("0123456789abcdef"+rest))
	assert.True(t, wasRecorded("fedcba9876543210"+rest))
	assert.False(t, wasRecorded("0123456789abcde0"+rest))
}
