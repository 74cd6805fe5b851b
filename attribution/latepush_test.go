package attribution_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
)

func TestAPushSeenAfterwardsHasItsCommits(t *testing.T) {
	t.Parallel()
	for _, branch := range []string{"main", "new/branch"} {
		w := newWorld(t, false)
		w.Sh("git init -q --bare ../remote.git && git remote add origin ../remote.git && git push -q origin main && git remote set-head origin main")
		before := w.Git("rev-parse", "HEAD")
		if branch != "main" {
			before = strings.Repeat("0", len(before))
		}
		w.agentWrites("b.py", code("agent", 1, 3))
		commit := w.Commit("work")
		w.Git("push", "-q", "origin", "main:refs/heads/"+branch)

		updates := fmt.Sprintf("refs/heads/main %s refs/heads/%s %s\n", commit, branch, before)
		push, err := attribution.PrePush(t.Context(), w.ws(), "origin", strings.NewReader(updates))

		require.NoError(t, err)
		assert.Equal(t, []string{commit}, push.Commits, branch)
		assert.Equal(t, []attribution.PushedSession{{ID: "X", Rev: "refs/heads/main"}}, push.Sessions, branch)
	}
}
