package attribution_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
)

const (
	lateHead   = "const table = 'rows'\n\n"
	lateMine   = "function mine(key) {\n  const row = cache.get(key)\n  check(key)\n  return row\n}\n"
	lateTheirs = "function theirs(id) {\n  const row = db.get(id)\n  return row\n}\n"
)

// afterAnAbandonedFile has the agent cut a person's function from a file, of which a missed commit has its own version.
func afterAnAbandonedFile(t *testing.T) world {
	t.Helper()
	w := newWorld(t, false)
	w.Git("checkout", "-qb", "abandoned")
	w.agentWrites("a.js", lateTheirs)
	w.Commit("theirs")
	w.Git("checkout", "-q", "main")
	w.Write("a.js", lateHead+lateMine)
	w.agentWrites("a.js", lateHead)
	return w
}

func TestAMissedCommitsClaimDoesNotTravelWithAMovedFunction(t *testing.T) {
	t.Parallel()
	w := afterAnAbandonedFile(t)
	w.agentWrites("b.js", lateMine)
	w.Commit("moved")
	w.expect("b.js", "HHHuu")
}

func TestAMissedCommitsClaimDoesNotWaitInACut(t *testing.T) {
	t.Parallel()
	w := afterAnAbandonedFile(t)
	require.NoError(t, attribution.RecordMissed(t.Context(), w.ws()))
	w.agentWrites("b.js", lateMine)
	w.Commit("moved")
	w.expect("b.js", "HHHHH")
}

func TestAMissedCommitKeepsWhatOneCallWroteInTwoFiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	w.agentRuns("echo 'limit = compute(12)' > b.py; echo 'limit = compute(12)' > c.py")
	w.Commit("both")
	w.agentWrites("b.py", "other = 1\n")
	w.expect("c.py", "X")
}

func TestAFunctionMovedAfterAMissedCommitStaysTheAgents(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	w.agentWrites("a.js", lateHead+lateMine)
	w.Commit("written")
	w.as("Y").agentWrites("a.js", lateHead)
	w.as("Y").agentWrites("b.js", lateMine)
	w.Commit("moved")
	w.expect("b.js", "XXXXX")
}
