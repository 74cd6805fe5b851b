package attribution_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
)

func TestALongPushHasTheSessionOfASquashButNotOfABranchLeftBehind(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	w.Sh(`{ printf 'reset refs/heads/main\nfrom refs/heads/main^0\n'
		for n in $(seq 200); do printf 'commit refs/heads/main\ncommitter A <a@example.com> %d +0000\ndata 0\n' $n; done
	} | git fast-import --quiet`)
	w.as("Y").agentWrites("b.py", code("direct", 1, 3))
	w.Commit("direct")
	w.Git("checkout", "-qb", "abandoned")
	w.as("Z").agentWrites("c.py", code("abandoned", 1, 3))
	w.Commit("abandoned")
	w.Git("checkout", "-q", "main")
	w.mixed()
	server := w.mate("--branch", "main")
	server.Sh("git merge -q --squash origin/feature && git commit -qm 'Add feature'")
	w.Git("fetch", "-q", server.Root, "main:main")

	updates := fmt.Sprintf("refs/heads/main %s refs/heads/main %s\n", w.Git("rev-parse", "main"), strings.Repeat("0", 40))
	push, err := attribution.PrePush(t.Context(), w.ws(), "origin", strings.NewReader(updates))

	require.NoError(t, err)
	assert.Len(t, push.Commits, 203)
	assert.ElementsMatch(t, []attribution.PushedSession{{ID: "X", Rev: "refs/heads/main"}, {ID: "Y", Rev: "refs/heads/main"}}, push.Sessions)
}
