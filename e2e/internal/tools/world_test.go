package tools_test

import (
	"testing"

	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/assert"
)

func TestWorldInheritsNothing(t *testing.T) {
	t.Setenv("CALLERS_OWN", "value")
	w := tools.NewWorldIn(t, t.TempDir())

	assert.NotContains(t, w.Sh("env"), "CALLERS_OWN")
	assert.Equal(t, w.Home, w.Sh(`echo "$HOME"`))
	assert.Equal(t, "second", w.With("NAME=first", "NAME=second").Sh(`echo "$NAME"`))
}

func TestWorldHasARemote(t *testing.T) {
	t.Parallel()
	w := tools.NewWorldIn(t, t.TempDir())
	w.Write("a/b.txt", "text\n")
	w.Commit("Add a file")
	w.Git("push", "-q")

	assert.Equal(t, "text\n", w.Clone("clone").Read("a/b.txt"))
}

func TestRunReportsTheEnd(t *testing.T) {
	t.Parallel()
	result := tools.NewWorldIn(t, t.TempDir()).Input("in").Run("sh", "-c", "cat; echo err >&2; exit 3")

	assert.Equal(t, tools.Result{Stdout: "in", Stderr: "err\n", Code: 3}, result)
}
