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

func TestWhatBecameOfAPathDoesNotDependOnEarlierQuestions(t *testing.T) {
	t.Parallel()
	steps := []struct{ change, nameOfA string }{
		{"M 644 inline a\ndata <<END\nfirst line of the file\nsecond line of it\nEND", "a"},
		{"R a b", "b"},
		{"M 644 inline other\ndata <<END\nx\nEND", "b"},
		{"R b dir/c", "dir/c"},
		{"D dir/c", "dir/c"},
		{"M 644 inline a\ndata <<END\nanother file by that name\nand its last line\nEND", "a"},
		{"R a d", "d"},
	}
	var script strings.Builder
	for _, step := range steps {
		fmt.Fprintf(&script, "commit refs/heads/b\ncommitter A <a@example.com> 1 +0000\ndata 0\n%s\n", step.change)
	}
	repo := gittest.New(t)
	require.NoError(t, repo.Runner().Run(t.Context(), strings.NewReader(script.String()), nil, "fast-import", "--quiet"))
	ids := strings.Fields(repo.Git("rev-list", "--reverse", "b"))
	batch := NewBatch(repo.Runner(), Loose{CommonDir: repo.Path(".git")})
	defer batch.Close()
	store := NewStore(batch)
	assert.False(t, store.Holds(t.Context(), &Commit{}, "a"), "before the first commit")
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		n := random.IntN(len(steps))
		commit, err := store.Commit(t.Context(), ids[n])
		require.NoError(t, err)
		for _, path := range []string{"a", "b", "dir/c", "d", "other", fmt.Sprint("absent", round)} {
			assert.Equal(t, store.BlobAt(t.Context(), ids[n], path) != "", store.Holds(t.Context(), commit, path), "%s at %d", path, n)
		}
		if steps[n].nameOfA != "a" {
			assert.Equal(t, steps[n].nameOfA, store.RenamedTo(t.Context(), commit, "a"), "at %d", n)
		}
	}
}
