package briefing

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/lessons/internal/match"
)

func TestHints(t *testing.T) {
	t.Parallel()
	action := &match.Action{Tools: []string{"Read"}, Path: "a.go"}
	selection := match.Selection{Injected: []match.Shown{{Slug: "a", Text: "one"}, {Slug: "b", Text: "two"}}, Dropped: []string{"c"}}
	assert.Equal(t, "[2 lessons for `Read a.go`]\n\none\n\ntwo\n\n"+`<!-- lessonInjection: {"version":1,"injected":["a","b"],"dropped":["c"]} -->`, Hints(action, selection, 1000))
	assert.Empty(t, Hints(action, match.Selection{}, 1000))
}
