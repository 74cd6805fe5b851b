package runs

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/workspace"
)

func TestAStoredLogStillOpens(t *testing.T) {
	stored, err := os.ReadFile("testdata/v1.log")
	require.NoError(t, err)
	w := workspace.Workspace{Dir: t.TempDir()}
	require.NoError(t, os.MkdirAll(w.Private(), 0o700))
	require.NoError(t, os.WriteFile(logPath(w), append(stored, "2 3000000000 4000000000 {}\n1 torn"...), 0o600))

	log := Read(w)
	require.Len(t, log, 1)
	run, found := log.During("/project", "ignored.py", time.Unix(1, 5))
	assert.True(t, found)
	assert.Equal(t, "call-1", run.Call)
	_, found = log.During("/project", "ignored.py", time.Unix(2, 0))
	assert.False(t, found)
}
