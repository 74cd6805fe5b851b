package faultlog_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/cli/internal/faultlog"
	"github.com/trace/trace/tracecore/workspace"
)

func TestStoredLogOfVersion1(t *testing.T) {
	t.Parallel()
	w := workspace.Outside(t.TempDir(), t.TempDir(), nil)
	require.NoError(t, os.CopyFS(w.Private(), os.DirFS("testdata/v1")))
	want := []faultlog.Fault{
		{Time: noon.Add(-2 * time.Hour), Message: "post-commit: the disk is full"},
		{Time: noon.Add(-time.Hour), Message: "claude-code: the payload is cut short"},
		{Time: noon, Message: "pre-push: git push: no such remote"},
	}
	assert.Equal(t, want, faultlog.Since(w, time.Time{}))
	assert.Equal(t, want[2:], faultlog.Untold(w, noon))
}
