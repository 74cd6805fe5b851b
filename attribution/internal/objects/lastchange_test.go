package objects

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/gittest"
)

// tangledHistory has merges, and files whose content and mode change back and forth.
func tangledHistory(t *testing.T, paths []string, initArgs ...string) gittest.Repo {
	t.Helper()
	repo := gittest.New(t, initArgs...)
	random := rand.New(rand.NewPCG(5, 6))
	var script strings.Builder
	for n := 1; n <= 40; n++ {
		fmt.Fprintf(&script, "commit refs/heads/b%d\nmark :%[1]d\ncommitter A <a@example.com> %[1]d +0000\ndata 0\n", n)
		if n > 1 {
			fmt.Fprintf(&script, "from :%d\n", n-1)
		}
		if n > 6 && n%3 == 0 {
			fmt.Fprintf(&script, "merge :%d\n", n-2-random.IntN(4))
		}
		mode := []string{"644", "644", "755"}[random.IntN(3)]
		fmt.Fprintf(&script, "M %s inline %s\ndata 1\n%d\n", mode, paths[random.IntN(len(paths))], random.IntN(2))
	}
	require.NoError(t, repo.Runner().Run(t.Context(), strings.NewReader(script.String()), nil, "fast-import", "--quiet"))
	return repo
}

func TestLastChangeAgreesWithGit(t *testing.T) {
	t.Parallel()
	paths := []string{"a", "dir/a", "dir/deep/b"}
	stay := func(commit, _ string) (string, bool) { return commit, false }
	for _, format := range []string{"sha1", "sha256"} {
		repo := tangledHistory(t, paths, "--object-format="+format)
		files := NewBatch(repo.Runner(), Loose{CommonDir: repo.Path(".git")})
		defer files.Close()
		program := NewBatch(repo.Runner(), Loose{})
		defer program.Close()
		byFiles := NewShortcuts(NewStore(files), stay)
		byProgram := NewShortcuts(NewStore(program), stay)
		for commit := range strings.FieldsSeq(repo.Git("rev-list", "b40")) {
			for _, path := range paths {
				if byFiles.store.BlobAt(t.Context(), commit, path) == "" {
					continue
				}
				want := repo.Git("rev-list", "-1", commit, "--", path)
				assert.Equal(t, want, byFiles.LastChange(t.Context(), commit, path))
				assert.Equal(t, want, byProgram.LastChange(t.Context(), commit, path))
			}
		}
		assert.Empty(t, byFiles.listed)
		assert.Len(t, byProgram.listed, len(paths))
	}
}
