package git_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/gittest"
)

func TestDropHistoryKeepsTheFilesOfALongOne(t *testing.T) {
	const ref = "refs/notes/test"
	repo := gittest.New(t)
	runner := repo.Runner()
	for n := range git.MostCommits + 1 {
		require.NoError(t, runner.AddFiles(t.Context(), ref, func(string) (git.FileCommit, error) {
			return git.FileCommit{Message: "Add", Files: map[string][]byte{fmt.Sprint(n): nil}}, nil
		}))
		require.NoError(t, runner.DropHistory(t.Context(), ref))
		assert.Len(t, strings.Fields(repo.Git("rev-list", ref)), n%git.MostCommits+1)
	}
	assert.Len(t, strings.Fields(repo.Git("ls-tree", "--name-only", ref)), git.MostCommits+1)
}
