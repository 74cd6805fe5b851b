package copilot

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheModelOfAResumedSessionWhoseLogIsLate(t *testing.T) {
	t.Parallel()
	const (
		ended   = `{"type":"assistant.message","data":{"model":"old"}}` + "\n" + `{"type":"session.shutdown","data":{}}` + "\n"
		resumed = ended + `{"type":"session.resume","data":{"selectedModel":"old"}}` + "\n"
		changed = resumed + `{"type":"session.model_change","data":{"newModel":"new"}}` + "\n"
		asked   = resumed + `{"type":"user.message","data":{}}` + "\n"
		late    = 5*logPause - time.Millisecond
	)
	for name, c := range map[string]struct {
		first, later, want string
		waits              time.Duration
	}{
		"not yet resumed":  {ended, changed, "new", 5 * logPause},
		"not yet prompted": {resumed, changed, "new", 5 * logPause},
		"up to date":       {asked, asked, "old", 0},
		"never written":    {ended, ended, "old", logTries * logPause},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				log := filepath.Join(t.TempDir(), cliLog)
				require.NoError(t, os.WriteFile(log, []byte(c.first), 0o600))
				writer := time.AfterFunc(late, func() { assert.NoError(t, os.WriteFile(log, []byte(c.later), 0o600)) })
				defer writer.Stop()
				start := time.Now()
				assert.Equal(t, c.want, latestModel(agent.Event{Transcript: log}))
				assert.Equal(t, c.waits, time.Since(start))
			})
		})
	}
}
