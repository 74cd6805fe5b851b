package hookfile_test

import (
	"testing"

	"github.com/trace/trace/tracecore/hookfile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOwnedFile(t *testing.T) {
	t.Parallel()
	const content = "// ours\nnew()\n"
	file := hookfile.Owned{Path: "p/trace.ts", Marker: "// ours", Content: []byte(content)}.File()
	for current, want := range map[string]string{
		"":                     content,
		"// ours\nold()\n":     content,
		content:                content,
		"// ours\r\nnew()\r\n": "// ours\r\nnew()\r\n",
	} {
		added, err := file.Add([]byte(current))
		require.NoError(t, err)
		assert.Equal(t, want, string(added))
		removed, err := file.Remove(added)
		require.NoError(t, err)
		assert.Nil(t, removed)
	}

	foreign := []byte("export default function () {}\n")
	_, err := file.Add(foreign)
	require.ErrorContains(t, err, "p/trace.ts was not written by Trace")
	left, err := file.Remove(foreign)
	require.NoError(t, err)
	assert.Equal(t, foreign, left)
}
