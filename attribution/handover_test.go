package attribution_test

import (
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
)

// A lone line is recalled only from a commit that is known to be a source, and only the handover names it.
func TestStoredHandoverOfVersion1(t *testing.T) {
	t.Parallel()
	stored, err := os.ReadFile("testdata/handover-v1.json")
	require.NoError(t, err)
	for treeMatches, want := range map[bool]string{true: "uuuu X H", false: "uuuu H H"} {
		w := newWorld(t, false)
		w.mixed()
		require.NoError(t, attribution.PostCommit(t.Context(), w.ws()))
		source := w.Git("rev-parse", "HEAD")
		w.Sh("git checkout -q main && git branch -qD feature && git reflog expire --expire=all --all")
		w.append("a.py", code("ai", 2, 2)+code("new", 1, 1))
		w.Commit("again")

		// The ids differ from run to run, so the file holds stand-ins.
		text := strings.Replace(string(stored), strings.Repeat("2", 40), source, 1)
		if treeMatches {
			text = strings.Replace(text, strings.Repeat("1", 40), w.Git("rev-parse", "HEAD^{tree}"), 1)
		}
		path := w.ws().Private("attribution", fmt.Sprintf("sources-%08x.json", crc32.ChecksumIEEE([]byte(w.ws().GitDir))))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		require.NoError(t, attribution.PostCommit(t.Context(), w.ws()))
		w.expect("a.py", want)
		assert.NoFileExists(t, path)
	}
}
