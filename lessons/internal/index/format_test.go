package index

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/lessons/internal/manifest"
	"github.com/trace/trace/lessons/internal/pattern"
)

func FuzzDecode(f *testing.F) {
	entry := manifest.Entry{Slug: "a", Type: "protocol", Target: "full", Priority: -1, Tags: []string{"t"}, Paths: []pattern.Source{{Source: "x", Flags: "i"}}}
	whole := encode(Lessons{Entries: []manifest.Entry{entry}}, [32]byte{})
	f.Add(whole)
	f.Add(whole[:len(whole)-1])
	f.Fuzz(func(t *testing.T, data []byte) {
		got, ok := decode(bytes.NewReader(data), [32]byte{}, Standing)
		if bytes.HasPrefix(whole, data) {
			assert.Equal(t, len(data) == len(whole), ok)
		}
		if bytes.Equal(whole, data) {
			assert.Equal(t, []manifest.Entry{entry}, got.Entries)
		}
	})
}
