package scan

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStoredStateOfVersion1(t *testing.T) {
	t.Parallel()
	noon := time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	s := New("testdata/v1", Options{DryRun: true, Only: OnlyTags})
	require.Equal(t, state{
		Version: 1, LastFullScanAt: noon, Counted: map[string]string{digest("session", "stash", "s1"): "stash"},
		Files: map[string]progress{
			"/logs/shop/s0.jsonl": {Offset: 900, FileSize: 950, Only: OnlyTags, LastScanAt: noon},
			"session:s1":          {Revision: "r7", LastScanAt: noon},
		},
	}, s.state)
	require.NoError(t, s.Session(Session{ID: "s1", Revision: "r7"}))
	assert.Equal(t, 1, s.Skipped)
}

func TestStoredMarkOfAForgottenSession(t *testing.T) {
	t.Parallel()
	assert.True(t, isForgotten("testdata/v1", "gone"))
	assert.False(t, isForgotten("testdata/v1", "s1"))
}

func TestStoredHistoryOfVersion1(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	stored, err := os.ReadFile("testdata/mistakes-v1.json")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "mistakes.json"), stored, 0o600))
	want := Effect{trial: trial{Fired: 3, Rightly: 2, Before: 1}, Wasted: 40, Evidence: []string{"s1 `python a.py` failed, then `python3 a.py` worked"}}
	assert.Equal(t, map[string]Effect{"L1": want}, LoadHistory(dir).Effects())
}
