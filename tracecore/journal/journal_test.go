package journal

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/files"
)

func TestVersion1(t *testing.T) {
	t.Parallel()
	facts, _, _, err := Journal{Dir: "testdata/v1"}.Read(nil)
	require.NoError(t, err)
	require.Len(t, facts, 1)
	assert.Equal(t, []Change{{Path: "a.py", After: GitBlob("abc"), Claim: ClaimAll}}, facts[0].Changes)
}

func TestWritersATornLineAndAClockThatJumps(t *testing.T) {
	t.Parallel()
	j, now := Journal{Dir: t.TempDir()}, time.Now().UTC()
	require.NoError(t, files.Append(filepath.Join(j.factsDir(), now.Format(time.DateOnly)), []byte(`1 00 {"torn`)))
	var writers sync.WaitGroup
	for range 50 {
		writers.Go(func() { assert.NoError(t, j.Append(Fact{Time: now})) })
	}
	writers.Wait()
	require.NoError(t, j.Append(Fact{Time: now.AddDate(-1, 0, 0), Call: "last"}))
	facts, cursor, damaged, err := j.Read(nil)
	require.NoError(t, err)
	require.Len(t, facts, 51)
	assert.Equal(t, "last", facts[50].Call)
	assert.Equal(t, 1, damaged)
	facts, _, _, _ = j.Read(cursor)
	assert.Empty(t, facts)
}

func TestPrune(t *testing.T) {
	t.Parallel()
	j, limit := Journal{Dir: t.TempDir()}, time.Now().AddDate(0, 0, 2)
	old, _ := j.Save([]byte("old"))
	kept, _ := j.Save([]byte("kept"))
	named, _ := j.Save([]byte("named"))
	require.NoError(t, j.Append(Fact{Time: time.Now(), Changes: []Change{{After: old}}}))
	require.NoError(t, j.Append(Fact{Time: limit, Changes: []Change{{Before: named}}}))
	require.NoError(t, j.Prune(limit, map[Content]bool{kept: true}))
	for content, want := range map[Content]bool{old: false, kept: true, named: true} {
		_, err := j.Load(content)
		assert.Equal(t, want, err == nil)
	}
}

func FuzzRead(f *testing.F) {
	seed, err := os.ReadFile("testdata/v1/facts/2024-01-02")
	require.NoError(f, err)
	f.Add(seed[:len(seed)/2])
	f.Fuzz(func(t *testing.T, junk []byte) {
		j := Journal{Dir: t.TempDir()}
		require.NoError(t, files.Append(filepath.Join(j.factsDir(), "2024-01-02"), junk))
		require.NoError(t, j.Append(Fact{Call: "after"}))
		facts, _, _, err := j.Read(nil)
		require.NoError(t, err)
		assert.Equal(t, "after", facts[len(facts)-1].Call)
	})
}
