package faultlog

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzParse(f *testing.F) {
	f.Add("2026-03-04T12:00:00Z hook: failed\n2020-01-01T00:00:00Z hook: long ago\n")
	f.Add("2026-03-04T12:00:00+02:00 hook: \xff\r\n\n2026-03-04T12:00:00Z")
	f.Add("\x00\x002026-03-04T1")
	since := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, log string) {
		faults := parse(log, since)
		for _, fault := range faults {
			assert.True(t, fault.Time.After(since))
			assert.Contains(t, log, fault.Message)
			assert.NotContains(t, fault.Message, "\n")
		}
		next := Fault{Time: since.Add(time.Hour), Message: "hook: next"}
		require.Equal(t, append(faults, next), parse(log+"\n2026-01-01T01:00:00Z hook: next\n", since), "no line costs the next one")
	})
}
