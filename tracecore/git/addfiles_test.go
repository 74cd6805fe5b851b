package git_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/gittest"
)

func adding(name string) func(string) (git.FileCommit, error) {
	return func(string) (git.FileCommit, error) {
		return git.FileCommit{Message: "Add", Files: map[string][]byte{name: []byte(name)}}, nil
	}
}

func TestAddFilesBuildsOnARefThatMovedMeanwhile(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	const ref = "refs/trace/test"
	calls := 0
	err := repo.Runner().AddFiles(t.Context(), ref, func(tip string) (git.FileCommit, error) {
		calls++
		if tip == "" {
			require.NoError(t, repo.Runner().AddFiles(t.Context(), ref, adding("theirs")))
		}
		return adding("ours")(tip)
	})
	require.NoError(t, err)
	assert.Equal(t, 2, calls)
	assert.Equal(t, "ours\ntheirs", repo.Git("ls-tree", "--name-only", ref))
}

func TestAddFilesRemovesOnlyAnOldLock(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Write(".git/refs/trace/test.lock", "")
	require.ErrorContains(t, repo.Runner().AddFiles(t.Context(), "refs/trace/test", adding("a")), "refs/trace/test")
	repo.Sh("touch -t 202001010000 .git/refs/trace/test.lock")
	require.NoError(t, repo.Runner().AddFiles(t.Context(), "refs/trace/test", adding("a")))
}

func TestWriteCommitLeavesNoRef(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	commit, _ := adding(`odd "name"`)("")
	id, err := repo.Runner().WriteCommit(t.Context(), "", commit)
	require.NoError(t, err)
	assert.Equal(t, `odd "name"`, repo.Git("show", id+`:odd "name"`))
	assert.Empty(t, repo.Git("for-each-ref"))
}
