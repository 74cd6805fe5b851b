package attribution_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/tracecore/gittest"
)

func TestCommitsThatAreReadAheadHaveTheRecordsThatTheyHaveAlone(t *testing.T) {
	t.Parallel()
	const commits = 120
	random := rand.New(rand.NewPCG(1, 2))
	var script strings.Builder
	for n := range commits {
		fmt.Fprintf(&script, "commit refs/heads/long\ncommitter A <a@example.com> %d +0000\ndata 0\n", n)
		for range random.IntN(6) {
			first := random.IntN(30)
			fmt.Fprintf(&script, "M 644 inline f%d\ndata <<END\n%sEND\n", random.IntN(8), code("shared", first, first+random.IntN(20)))
		}
	}
	repo := gittest.New(t)
	require.NoError(t, repo.Runner().Run(t.Context(), strings.NewReader(script.String()), nil, "fast-import", "--quiet"))
	walk := func(repository *attribution.Repository, rev string) (all []attribution.Commit) {
		require.NoError(t, repository.Walk(t.Context(), []string{rev}, func(commit attribution.Commit) error {
			all = append(all, commit)
			return nil
		}))
		return all
	}
	together := attribution.OpenBare(repo.Runner())
	defer together.Close()
	alone := attribution.OpenBare(repo.Runner())
	defer alone.Close()
	all := walk(together, "long")
	require.Len(t, all, commits)
	for _, commit := range all {
		assert.Equal(t, walk(alone, commit.ID+"^!")[0].Record, commit.Record)
	}
}
