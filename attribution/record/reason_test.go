package record

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReasonsAndSuspectsAreStoredInVersion1(t *testing.T) {
	t.Parallel()
	note, err := os.ReadFile("testdata/v1-remarks.json")
	require.NoError(t, err)
	r, err := Parse(note)
	require.NoError(t, err)
	call := NewOwner("s 1", "claude", "a/b", "c1")
	assert.Equal(t, []Span{{1, 1, call.Doubted(ReasonDuringCall)}, {2, 2, ReasonBeforeInit.Owner()}}, r.Files[0].Added)
	assert.Empty(t, r.Sessions(), "a suspect has no lines")
	again, err := r.Encode()
	require.NoError(t, err)
	assert.Equal(t, string(note), string(again))

	for from, to := range map[string]string{`"parent":1`: `"parent":2`, "before-init": "%1b[2J", "s+1": "%zz"} {
		_, err := Parse([]byte(strings.Replace(string(note), from, to, 1)))
		assert.ErrorContains(t, err, "damaged", to)
	}
}

func TestPossibleAI(t *testing.T) {
	t.Parallel()
	call := NewOwner("s", "claude", "m", "c")
	for _, owner := range []Owner{call, call.Doubted(ReasonOpenCall), call.Doubted(ReasonOpenCall).Doubted(ReasonMoved)} {
		got, ok := owner.PossibleAI()
		assert.True(t, ok)
		assert.Equal(t, call, got)
	}
	_, ok := Owner{Kind: Human}.Doubted(ReasonMoved).PossibleAI()
	assert.False(t, ok)
}

func TestEachReasonHasItsOwnWords(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for _, reason := range []Reason{
		ReasonNoRecord, ReasonBeforeInit, ReasonDuringCall, ReasonOpenCall, ReasonOverLimit, ReasonUnrecordedAgent, ReasonDisabled,
		ReasonMoved, ReasonRewritten, ReasonFromGit, ReasonDamaged, ReasonMissingHistory, ReasonExcluded, ReasonNotStated, "of-a-later-release",
	} {
		assert.False(t, seen[reason.Text()], reason)
		seen[reason.Text()] = true
	}
	assert.Equal(t, "upgrade Trace", Reason("of-a-later-release").Remedy())
}
