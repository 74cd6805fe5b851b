package scan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStoredStateOfVersion1(t *testing.T) {
	t.Parallel()
	noon := time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	s := New("testdata/v1", Options{DryRun: true})
	require.Equal(t, state{
		Version: 1, LastFullScanAt: noon, Counted: map[string]string{digest("session", "stash", "s1"): "stash"},
		Files: map[string]progress{
			"/logs/shop/s0.jsonl": {Offset: 900, FileSize: 950, WindowOffset: 300, Only: OnlyTags, LastScanAt: noon},
			"session:s1":          {Revision: "r7", LastScanAt: noon},
		},
	}, s.state)
	require.NoError(t, s.Session(Session{ID: "s1", Revision: "r7"}))
	assert.Equal(t, 1, s.Skipped)
}
