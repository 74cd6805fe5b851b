package session

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

func TestTheFirstVersionOfTheCacheOpens(t *testing.T) {
	t.Parallel()
	w := workspace.Outside(t.TempDir(), t.TempDir(), nil)
	stored, err := os.ReadFile("testdata/summaries-v1.json")
	require.NoError(t, err)
	require.NoError(t, files.Append(w.Private(cacheFile), stored))
	assert.EqualValues(t, 110, openCache(w, "").Entries["abc"].Summary.Usage.Total)
}
