package team_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/team/internal/teamtest"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/gittest"
)

// The stored remote has a branch with a vouched commit, and one of a session that shared its totals and was forgotten.
func TestVersion1OfTheStatementsRef(t *testing.T) {
	t.Parallel()
	scratch := teamtest.Member{Repo: gittest.New(t)}
	scratch.Git("init", "-q", "--bare", "../remote.git")
	export, err := os.Open("testdata/statements-v1.export")
	require.NoError(t, err)
	defer export.Close()
	require.NoError(t, scratch.Remote().Runner().Run(t.Context(), export, nil, "fast-import", "--quiet"))

	m := scratch.Clone("mate")
	m.Git("checkout", "-q", "feature")
	sync(m)
	got := verdicts(m)
	assert.Equal(t, "vouched lead@example.com", got["Add web.py"])
	assert.Regexp(t, "^signed.*had that of session s1 forgotten", got["Add a.py"])
	totals, err := share.Totals(t.Context(), m.Workspace())
	require.NoError(t, err)
	assert.EqualValues(t, 7, totals["s1"].Usage.Input)
}
