package views

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// beforeGit returns a world in which a shell command runs at each start of git.
func beforeGit(w tools.World, command string) tools.World {
	git, dir := w.Sh("command -v git"), w.T.TempDir()
	w.Write(filepath.Join(dir, "git"), fmt.Sprintf("#!/bin/sh\n%s\nexec '%s' \"$@\"\n", command, git))
	require.NoError(w.T, os.Chmod(filepath.Join(dir, "git"), 0o755))
	return w.With("PATH=" + dir + ":" + w.Getenv("PATH"))
}

func TestColourPagerAndProgressNeedATerminal(t *testing.T) {
	t.Parallel()
	script, err := exec.LookPath("script")
	if err != nil || runtime.GOOS != "linux" {
		t.Skip("needs the script program of util-linux, for a terminal")
	}
	w := tell(t).With("TERM=xterm", "GIT_PAGER=sed s/^/paged:/")
	onTerminal := func(w tools.World, command string) string { return w.Must(script, "-qec", command, "/dev/null").Stdout }
	const aiColour, humanColour = "\x1b[35mai", "\x1b[32mhuman"

	shown := onTerminal(w, "trace blame src/app.py")
	for _, want := range []string{aiColour, humanColour, "paged:", "ai 9 (90%)"} {
		assert.Contains(t, shown, want)
	}
	shown = onTerminal(w.With("NO_COLOR=1"), "trace blame src/app.py 2>/dev/null")
	assert.Contains(t, shown, "paged:")
	assert.NotContains(t, shown, "\x1b")
	assert.NotContains(t, onTerminal(w, "trace blame --json src/app.py"), "paged:")
	for _, missing := range []string{"no-such-pager", "no-such-pager -R"} {
		assert.Contains(t, onTerminal(w.With("GIT_PAGER="+missing), "trace blame src/app.py"), "by_hand")
	}

	for row := range strings.Lines(onTerminal(w.With("NO_COLOR=1", "GIT_PAGER=cat"), "stty cols 100; trace sessions 2>/dev/null")) {
		assert.LessOrEqual(t, len([]rune(strings.TrimSpace(row))), 100, row)
	}

	slow := beforeGit(w, `case "$*" in *rev-list*--topo-order*) sleep 0.7;; esac`)
	assert.Regexp(t, `(?s)Reading commits.*\r\x1b\[K.*paged:`, onTerminal(slow, "trace stats"))
	for _, piped := range []tools.Result{slow.Must("trace", "stats"), w.Must("trace", "blame", "src/app.py")} {
		assert.Empty(t, piped.Stderr)
		assert.NotRegexp(t, `paged:|\x1b`, piped.Stdout)
	}
}

func TestGitProcessesDoNotGrow(t *testing.T) {
	t.Parallel()
	w := recording(t)
	grow := func(from, to int) {
		for n := from; n < to; n++ {
			session := fakeclaude.Start(w, "Add a step")
			session.Write(fmt.Sprintf("dir%d/step.py", n), code(fmt.Sprint("step", n), 3))
			session.Edit("old.py", "old_1", fmt.Sprintf("line_%d = 1\nold_1", n))
			w.Commit("Add a step")
		}
	}
	log := filepath.Join(w.Base, "git.log")
	counting := beforeGit(w, `echo >> "`+log+`"`)
	processes := func() map[string]int {
		w.Git("update-ref", "-d", "refs/notes/ai")
		counts := map[string]int{}
		for _, args := range []string{"blame old.py", "blame HEAD old.py", "why old.py:1", "stats --by author", "sessions", "export --format git-ai", "export --format agent-trace"} {
			w.Write(log, "")
			require.NoError(t, os.RemoveAll(w.Path(".git/chainloop-trace/private/summaries.json")))
			counting.Must("trace", strings.Fields(args)...)
			counts[args] = len(w.Read(log))
		}
		return counts
	}
	grow(0, 2)
	few := processes()
	require.Positive(t, few["stats --by author"])
	grow(2, 8)
	assert.Equal(t, few, processes())
}
