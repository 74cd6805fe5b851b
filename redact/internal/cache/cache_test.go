package cache

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/redact/internal/span"
)

const fixture = "testdata/v1.cache"

var stored = []span.Span{{Start: 2, End: 5, Rule: "password", Rank: span.Context, Escaped: true}}

func TestOpensVersion1(t *testing.T) {
	t.Parallel()
	c := Open(fixture, Key{1})
	spans, ok := c.Get(DigestOf("a line"), 6)
	assert.True(t, ok)
	assert.Equal(t, stored, spans)
	spans, ok = c.Get(DigestOf("clean"), 5)
	assert.True(t, ok)
	assert.Empty(t, spans)

	_, ok = c.Get(DigestOf("a line"), 4)
	assert.False(t, ok, "the span does not fit")
	_, ok = Open(fixture, Key{2}).Get(DigestOf("clean"), 5)
	assert.False(t, ok, "another key")
}

func TestWritesVersion1(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "cache")
	c := Open(path, Key{1})
	c.Put(DigestOf("clean"), nil)
	c.Put(DigestOf("a line"), stored)
	require.NoError(t, c.Save(path))
	want, err := os.ReadFile(fixture)
	require.NoError(t, err)
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, got)

	require.NoError(t, os.WriteFile(path, []byte(`{"type":"header"}`), 0o600))
	assert.Error(t, c.Save(path), "a transcript is not overwritten")
}

func FuzzParse(f *testing.F) {
	data, err := os.ReadFile(fixture)
	require.NoError(f, err)
	f.Add(data[:len(data)-sha256.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		sum := sha256.Sum256(body)
		c := Parse(append(body, sum[:]...), Key{1})
		for digest := range c.offsets {
			spans, _ := c.Get(digest, 6)
			for _, s := range spans {
				require.True(t, 0 <= s.Start && s.Start < s.End && s.End <= 6)
			}
		}
	})
}
