package objects

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/gittest"
)

func TestLooseAgreesWithGitOrLeavesItToGit(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Write("a.txt", "one\n")
	repo.Write("empty", "")
	head := repo.Commit("First")
	loose := Loose{GitDir: repo.Path(".git"), CommonDir: repo.Path(".git")}

	for _, name := range []string{"HEAD", "HEAD^{tree}", "HEAD:a.txt", "HEAD:empty"} {
		kind, data := loose.object(repo.Git("rev-parse", name), 1<<10)
		require.Equal(t, repo.Git("cat-file", "-t", name), kind)
		want, err := repo.Runner().Output(t.Context(), "cat-file", kind, name)
		require.NoError(t, err)
		assert.Equal(t, string(want), string(data))
	}

	kind, _ := loose.object(head, 10)
	assert.Empty(t, kind, "above the limit")
	path := repo.Path(".git/objects/" + head[:2] + "/" + head[2:])
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	stored[len(stored)-1]++
	require.NoError(t, os.Remove(path))
	require.NoError(t, os.WriteFile(path, stored, 0o600))
	kind, _ = loose.object(head, 1<<10)
	assert.Empty(t, kind, "with a bad checksum")
}
