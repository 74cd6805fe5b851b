package faultlog_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/cli/internal/faultlog"
	"github.com/trace/trace/tracecore/workspace"
)

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

func TestEachRecentFaultIsToldOnce(t *testing.T) {
	t.Parallel()
	w := workspace.Outside("/work", t.TempDir(), nil)
	faultlog.Add(w, noon.Add(-2*faultlog.Recent), "hook", errors.New("long ago"))
	faultlog.Add(w, noon, "hook", errors.New("two\nlines"))

	want := []faultlog.Fault{{Time: noon, Message: "hook: two lines"}}
	assert.Equal(t, want, faultlog.Untold(w, noon))
	assert.Empty(t, faultlog.Untold(w, noon))
	assert.Equal(t, want, faultlog.Since(w, noon.Add(-time.Hour)))
}

func TestTheLogIsBounded(t *testing.T) {
	t.Parallel()
	w := workspace.Outside("/work", t.TempDir(), nil)
	for range 1000 {
		faultlog.Add(w, noon, "hook", errors.New(strings.Repeat("x", 10_000)))
	}
	info, err := os.Stat(faultlog.Path(w))
	require.NoError(t, err)
	assert.Less(t, info.Size(), int64(260<<10))
	assert.Less(t, len(faultlog.Since(w, time.Time{})), 300)
}
