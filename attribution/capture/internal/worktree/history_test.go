package worktree

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/gittest"
)

// Each line of the input is one move of HEAD: a byte that picks the commit, and then the reflog's message.
func FuzzReflog(f *testing.F) {
	f.Add("1commit: one\n2commit (amend): two")
	f.Add("1checkout: moving from a to b\n3merge b: Merge made by the 'ort' strategy.")
	f.Add("1rebase (start): checkout main\n2rebase (continue): one\n3rebase (pick): two")
	f.Add("2rebase (continue): no start\n1commit (cherry-pick): x\n1commit (merge): one parent\n2\n3a\x00b\r")
	repo := gittest.New(f)
	ids := []string{repo.Commit("zero"), repo.Commit("one"), repo.Commit("two")}
	ids = append(ids, repo.Git("commit-tree", "-p", ids[1], "-p", ids[2], "-m", "merge", "HEAD^{tree}"))
	first := repo.Read(".git/logs/HEAD")
	first = first[:strings.IndexByte(first, '\n')+1]
	f.Fuzz(func(t *testing.T, moves string) {
		log, head := first, ids[0]
		for move := range strings.Lines(moves[:min(len(moves), 900)]) {
			next := ids[1+(move[0]-'1')%3]
			log += fmt.Sprintf("%s %s Dev <dev@example.com> 1700000000 +0000\t%s\n", head, next, strings.TrimSuffix(move[1:], "\n"))
			head = next
		}
		require.NoError(t, os.WriteFile(repo.Path(".git/logs/HEAD"), []byte(log), 0o600))

		j, err := Travel(t.Context(), repo.Runner(), ids[0], head)
		require.NoError(t, err)
		assert.Subset(t, ids, append(j.Brought, j.Made...), "a message is never taken for a commit")
		assert.Subset(t, j.Made, j.Own)
		if head != ids[0] {
			assert.Contains(t, append(j.Brought, j.Made...), head)
		}
		if !strings.Contains(moves, "commit") && !strings.Contains(moves, "(continue)") {
			assert.Empty(t, j.Own)
		}
	})
}
