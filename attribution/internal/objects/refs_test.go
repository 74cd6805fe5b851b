package objects

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/gittest"
)

func TestRefsAreReadLooseOrPackedOrLeftToGit(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	loose := Loose{GitDir: repo.Path(".git"), CommonDir: repo.Path(".git")}
	expect := func(want string, wantAbsent bool, revs ...string) {
		t.Helper()
		for _, rev := range revs {
			id, absent := loose.resolve(rev)
			assert.Equal(t, want, id, rev)
			assert.Equal(t, wantAbsent, absent, rev)
		}
	}
	// From the second round on, the packed refs are first out of date.
	for _, content := range []string{"one\n", "two\n"} {
		repo.Write("a.txt", content)
		head := repo.Commit("Change")
		repo.Git("update-ref", "refs/notes/ours", head)
		for range 2 {
			expect(head, false, "HEAD", "refs/heads/main", "refs/notes/ours", head)
			expect("", false, "main", "HEAD~0", "refs/heads/none", "refs/heads/../heads/main", "refs/notes/ours~0")
			expect("", true, "refs/notes/our", "refs/notes/ours-too")
			repo.Git("pack-refs", "--all")
		}
	}

	require.NoError(t, os.RemoveAll(repo.Path(".git/refs/heads")))
	repo.Write(".git/refs/heads", "this repository uses the reftable format\n")
	expect("", false, "refs/notes/ours", "refs/notes/none")
}
