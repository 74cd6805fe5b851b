package objects

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAttributePatterns(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]bool{
		"*.go binary": true, "/a/*.go binary": false, "a/** binary": true, "**/b/[!x].go binary": true,
		"b/c.go binary": false, "a binary": false, "\ufeff\"c.go\"\tlinguist-generated=true\r\n": true,
	} {
		assert.Equal(t, want, parseRules([]byte(line))[0].matches("a/b/c.go"), line)
	}
}

// same gives the same bytes for every object.
type same struct {
	Source
	data []byte
}

func (s same) Object(context.Context, string, int64) ([]byte, error) { return s.data, nil }

func FuzzObjects(f *testing.F) {
	f.Add([]byte("100644 a\x00" + strings.Repeat("x", 20) + "40000 d\x00" + strings.Repeat("y", 20)))
	f.Add([]byte("tree " + strings.Repeat("a", 40) + "\nauthor D <d@e> 1 +0000\n\n*.go binary"))
	f.Fuzz(func(t *testing.T, data []byte) {
		store, id := NewStore(same{data: data}), strings.Repeat("1", 40)
		if commit, err := store.Commit(t.Context(), id); err == nil {
			assert.True(t, IsID(commit.Tree))
		}
		blob, _ := store.Blob(t.Context(), id, "d/a")
		assert.Contains(t, []int{0, 40}, len(blob))
		for _, r := range parseRules(data) {
			r.matches("a/b")
		}
	})
}
