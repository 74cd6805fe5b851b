package recording

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

func TestTheStampFollowsEveryFileOfATranscript(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	w := workspace.Outside(dir, t.TempDir(), nil)
	assert.Empty(t, transcriptStamp(w, "s"))
	main := filepath.Join(dir, "s.jsonl")
	require.NoError(t, w.SaveSession(workspace.Session{Session: agent.Session{ID: "s", Agent: "claude-code", Transcript: main}}))

	seen := map[string]bool{"": true}
	write := func(path, text string, second int64) {
		require.NoError(t, files.WriteAtomic(path, []byte(text), files.PrivateFile))
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(second, 0)))
		stamp := transcriptStamp(w, "s")
		assert.False(t, seen[stamp], "after %q in %s", text, path)
		assert.Equal(t, stamp, transcriptStamp(w, "s"))
		seen[stamp] = true
	}
	write(main, "first", 1)
	write(main, "longer", 1)
	write(main, "edited", 2)
	write(filepath.Join(dir, "s", "subagents", "agent-a.jsonl"), "a subagent's", 2)
	write(w.SessionPath("s", "transcript", agent.KeptSource), "a hook's", 2)
}
