package seen

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type set = map[string]bool

func TestThreeLayers(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	s := Open(root, "one", "main")
	assert.Empty(t, s.Load(""))
	assert.Equal(t, set{"e": true, "f": true}, s.Load(" e, f,"))

	assert.Equal(t, "a,b", s.Persist(set{"b": true, "a": true}))
	stored, err := os.ReadFile(s.path(listFile))
	require.NoError(t, err)
	assert.Equal(t, "a,b", string(stored))
	assert.Equal(t, set{"a": true, "b": true}, s.Load(""))

	assert.True(t, s.Claim("c"))
	assert.FileExists(t, s.path("c"))
	assert.False(t, s.Claim("c"))
	assert.True(t, s.Claim("d"))
	s.Release("d")
	assert.Equal(t, set{"a": true, "b": true, "c": true, "e": true}, s.Load("e"))

	assert.Empty(t, Open(root, "two", "").Load(""), "another session")
	assert.Empty(t, Open(root, "one", "child").Load(""), "a subagent")
	Expire(root, time.Now())
	assert.NotEmpty(t, s.Load(""))
	Expire(root, time.Now().Add(2*lifetime))
	assert.Empty(t, s.Load(""))
}

func TestOneOfManyClaimsWins(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	var wins atomic.Int32
	var group sync.WaitGroup
	for range 32 {
		group.Go(func() {
			if Open(root, "s", "").Claim("../../escape") {
				wins.Add(1)
			}
		})
	}
	group.Wait()
	assert.EqualValues(t, 1, wins.Load())
	assert.NoFileExists(t, filepath.Join(root, "escape"))
	assert.False(t, Open("", "s", "").Claim("a"), "with no folder nothing is claimed")
}

func TestHandoffAndTally(t *testing.T) {
	t.Parallel()
	s := Open(t.TempDir(), "s", "")
	require.NoError(t, s.SaveHandoff("text"))
	assert.Equal(t, "text", s.TakeHandoff())
	assert.Empty(t, s.TakeHandoff())

	tally := Tally{DataDir: t.TempDir()}
	tally.Add("a")
	tally.Add("a")
	assert.Equal(t, []int64{2, 0}, []int64{tally.Count("a"), tally.Count("b")})
}
