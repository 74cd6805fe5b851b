package objects

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/gittest"
)

func TestARangeIsListedAgainWhereItMayHaveChanged(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	batch := NewBatch(repo.Runner(), Loose{CommonDir: repo.Path(".git")})
	defer batch.Close()
	store := NewStore(batch)
	expect := func(rev string, count int) {
		t.Helper()
		ids, err := store.List(t.Context(), []string{rev})
		require.NoError(t, err)
		assert.Len(t, ids, count)
	}
	repo.Write("a", "1")
	repo.Commit("First")
	expect("main", 1)
	repo.Write("a", "2")
	tip := repo.Commit("Second")
	expect("main", 2)
	expect(tip, 2)
	repo.Write(".git/shallow", tip+"\n")
	expect(tip, 1)
}
