package workspace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore"
)

func TestAnyValueButANoDisablesRecording(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]bool{"1": true, "TRUE": true, "yes": true, " 1 ": true, "": false, "0": false, "False": false, "Off": false, "no": false} {
		assert.Equal(t, want, Disabled(tracecore.Env{DisableVariable + "=" + value}), value)
	}
}

func TestPausingAndWithholdingAreKept(t *testing.T) {
	t.Parallel()
	w := Outside(t.TempDir(), t.TempDir(), nil)
	require.NoError(t, w.SetPaused(false))
	require.NoError(t, w.SetPaused(true))
	assert.True(t, w.Paused())
	require.NoError(t, w.SetPaused(false))
	assert.False(t, w.Paused())

	require.NoError(t, w.Withhold("a/b", Unrecorded))
	assert.Equal(t, Unrecorded, w.Withheld("a/b"))
	assert.False(t, w.HasForgotten())
	require.NoError(t, w.Withhold("a/b", Forgotten))
	require.NoError(t, w.Withhold("a/b", Unrecorded))
	assert.Equal(t, Forgotten, w.Withheld("a/b"))
	assert.True(t, w.HasForgotten())
	assert.Empty(t, w.Withheld("other"))
	// The marks of version 1, as they lie on disk.
	assert.FileExists(t, w.ClonePath("withheld/v1/forgotten/c14cddc033f64b9dea80ea675cf280a015e672516090a5626781153dc68fea11"))
}
