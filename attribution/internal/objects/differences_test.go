package objects

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/tracecore/gittest"
)

func TestTwoReadersFindTheDifferencesThatOneFinds(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Sh(`for n in $(seq 24); do seq -f "a line of file $n, number %g" 40 > f$n; done; git add .; git commit -qm Old`)
	repo.Sh(`for n in $(seq 12); do echo packed >> f$n; done; for n in 13 14 15 16; do printf '\0' >> f$n; done; git commit -qam Packed; git repack -adq`)
	repo.Sh(`for n in 17 18 19 20; do echo loose >> f$n; done; git rm -q f21 f22 f23 f24; git commit -qam Loose`)
	files := NewBatch(repo.Runner(), Loose{CommonDir: repo.Path(".git")})
	defer files.Close()
	program := NewBatch(repo.Runner(), Loose{})
	defer program.Close()
	store := NewStore(files)
	changes, err := store.Diff(t.Context(), repo.Git("rev-parse", "HEAD~2^{tree}"), repo.Git("rev-parse", "HEAD^{tree}"))
	require.NoError(t, err)
	lost := Change{Path: "lost", Old: changes[0].Old, New: strings.Repeat("1", 40)}
	changes = append(changes, lost)

	found := store.Differences(t.Context(), changes)
	assert.Equal(t, NewStore(program).Differences(t.Context(), changes), found)
	assert.Len(t, found, 25)
	assert.Equal(t, Difference{New: lines.Text{"packed"}}, found[changes[0]])
	assert.True(t, found[lost].Missing)
	assert.True(t, files.sparePacks.listed)
}
