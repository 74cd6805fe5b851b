package attribution_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// The stored state has no facts, so only its cache knows the agent's lines,
// and only its start of recording makes the missed commit the person's.
func TestStoredStateOfVersion1(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	private := w.ws().Private()
	require.NoError(t, os.RemoveAll(private))
	require.NoError(t, os.CopyFS(private, os.DirFS("testdata/v1")))
	w.Write("b.py", code("ai", 1, 2)+code("mine", 1, 1))
	w.Commit("later")
	w.expect("b.py", "XXH")
}
