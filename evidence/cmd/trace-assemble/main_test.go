package main

import (
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/internal/settest"
)

func TestRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	status := func(off string, args ...string) int {
		return run(args, []string{"CHAINLOOP_TRACE_NO_REDACT=" + off}, settest.Stream(t, "s", "x", false), io.Discard, io.Discard)
	}
	assert.Equal(t, []int{2, 2, 0, 0, 1, 0}, []int{status(""), status("", "--bad"), status("", "--help"), status("", "--version"), status("0", "--out", dir), status("1", "--out", dir)})
	set, err := evidence.Open(os.DirFS(dir))
	require.NoError(t, err)
	assert.False(t, set.Redacted)
}
