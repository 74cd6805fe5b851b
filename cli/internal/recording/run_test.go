package recording

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStoredRunOfVersion1(t *testing.T) {
	t.Parallel()
	const dir = "testdata/run-v1"
	run, err := OpenRun(dir)
	require.NoError(t, err)
	assert.Equal(t, Run{Version: 1, Root: "/src/shop", TraceDir: "/src/shop/.git/trace", Destination: "Evidence stays on this machine.", dir: dir}, run)
	sessions, err := run.Sessions()
	require.NoError(t, err)
	assert.Equal(t, []string{"s1", "s2"}, sessions)
}
