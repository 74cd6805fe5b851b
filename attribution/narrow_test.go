package attribution_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/tracecore/gittest"
)

func TestOneFileIsBlamedAsAmongOthers(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Sh("seq -f 'value_%g = compute()' 20 > old; git add .; git commit -qm Base")
	repo.Sh("head -12 old > part; git mv old whole; seq -f 'fresh_%g = 1' 5 > fresh; git add .; git commit -qm Split")
	open := func() *attribution.Repository {
		repository := attribution.OpenBare(repo.Runner())
		t.Cleanup(func() { _ = repository.Close() })
		return repository
	}
	all, err := open().BlameAll(t.Context(), "HEAD", []string{"fresh", "part", "whole"})
	require.NoError(t, err)
	assert.Equal(t, repo.Git("rev-parse", "HEAD~1"), all[2].Ranges[0].Commit)
	for _, want := range all {
		alone, err := open().Blame(t.Context(), "HEAD", want.Path)
		require.NoError(t, err)
		assert.Equal(t, want, alone)
	}
}

func TestTwoLinesThatLeaveARenamedFileKeepTheirOwner(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.agentWrites("b.py", code("ai", 1, 8))
	w.Commit("recorded")
	mate := w.mate()
	mate.Git("mv", "b.py", "c.py")
	mate.Write("c.py", code("ai", 1, 6))
	mate.append("a.py", code("ai", 7, 8))
	mate.Commit("renamed and moved")
	mate.expect("a.py", "uuuu XX")
}
