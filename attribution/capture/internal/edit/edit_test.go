package edit

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/tracecore/agent"
)

func replacing(old, fresh string) agent.FileEdit {
	return agent.FileEdit{Replacements: []agent.Replacement{{Old: old, New: fresh}}}
}

func TestApplyAndUndo(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ old, fresh, before, after string }{
		{"b", "x", "a b c\n", "a x c\n"},
		{"a\n", "a\nx\n", "a\r\nb\r\n", "a\r\nx\r\nb\r\n"},
		{"", "x\n", "", "x\n"},
	} {
		after, ok := Apply(replacing(c.old, c.fresh), c.before)
		assert.True(t, ok)
		assert.Equal(t, c.after, after)
		before, ok := Undo(replacing(c.old, c.fresh), after)
		assert.True(t, ok)
		assert.Equal(t, c.before, before)
	}
}

func TestAnUncertainPlaceIsRefused(t *testing.T) {
	t.Parallel()
	_, ok := Apply(replacing("}", "x"), "}\n}\n")
	assert.False(t, ok, "two places")
	_, ok = Undo(replacing("gone\n", ""), "rest\n")
	assert.False(t, ok, "a deletion leaves no mark")

	all := agent.FileEdit{Replacements: []agent.Replacement{{Old: "a", New: "b", All: true}}}
	after, ok := Apply(all, "a a b")
	assert.True(t, ok)
	_, ok = Undo(all, after)
	assert.False(t, ok, "one b was there before")
}

func TestShows(t *testing.T) {
	t.Parallel()
	assert.True(t, Shows(replacing("a\n", "a\nb\n"), "a\r\nb\r\n"))
	assert.False(t, Shows(replacing("a\n", "a\nb\n"), "a\n"))
	assert.True(t, Shows(replacing("a\nb\n", "a\n"), "a\n"))
	assert.False(t, Shows(replacing("a\nb\n", "a\n"), "a\nb\n"))
}

func TestWithoutKeepsContextAndOtherLines(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "top\nkept\n", Without(replacing("kept\n", "kept\nnew\n"), "top\nkept\n  new\n"))
	assert.Equal(t, "top\n", Without(replacing("old", "name"), "top\nx = name()\n"))
}
