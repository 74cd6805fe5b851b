package recording

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/workspace"
)

func TestStoredDueMarkOfVersion1(t *testing.T) {
	t.Parallel()
	w := workspace.Outside(t.TempDir(), t.TempDir(), nil)
	require.NoError(t, os.CopyFS(w.Private(), os.DirFS("testdata/due-v1")))
	require.Equal(t, []string{"team/s1"}, Due(w))
	commit, err := os.ReadFile(DuePath(w, "team/s1"))
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("1", 40), string(commit))
}
