//go:build linux

package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// countStarts puts a script before trace-hook, and returns how often the git hooks have started it since.
func countStarts(w tools.World, t *testing.T) func() int {
	dir := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\necho >>'%s/starts'\nexec '%s/trace-hook' \"$@\"\n", dir, tools.Bin(t))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "hook"), []byte(script), 0o755))
	w.Write(traceDir+"/private/clone/hook-path", dir+"/hook\n")
	return func() int {
		starts, _ := os.ReadFile(filepath.Join(dir, "starts"))
		return len(starts)
	}
}

func TestTheShimNotesTheMiddlePicksOfARebase(t *testing.T) {
	t.Parallel()
	gits := map[string]string{"system git": "/nowhere/git"}
	if git := os.Getenv("TRACE_TEST_NEW_GIT"); git != "" {
		gits["new git"] = git
	}
	for name, git := range gits {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			primary, _ := recording(t)
			primary.Commit("First")
			primary.Git("worktree", "add", "-qb", "work", "../it's here")
			w := primary.At("../it's here")
			s := fakeclaude.Start(w, "Work.")
			var originals []string
			for n := range 6 {
				s.Write(fmt.Sprint("f", n, ".py"), code(fmt.Sprint("ai", n)))
				originals = append(originals, w.Commit("The same subject"))
			}
			primary.Write("moved.py", code("moved"))
			primary.Commit("Move on")

			starts := countStarts(primary, t)
			w.With(`GIT_SEQUENCE_EDITOR=sed -i 3,4s/^pick/fixup/`).Sh("PATH=" + filepath.Dir(git) + ":$PATH git rebase -qi main")
			assert.Equal(t, 2, starts(), "at the first pick and the last")
			var noted []string
			for line := range strings.Lines(primary.Read(attributionDir + "/originals")) {
				noted = append(noted, strings.Fields(line)[1:]...)
			}
			assert.Equal(t, originals, noted)
			for n := range 4 {
				assert.Contains(t, w.Git("notes", "--ref=trace", "show", fmt.Sprint("HEAD~", n)), s.ID)
			}
			for n := range 6 {
				assert.Equal(t, "ai", owners(w, fmt.Sprint("f", n, ".py")))
			}
		})
	}
}

func TestACommitAtAStopOfARebaseIsRecordedAtOnce(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	w.Commit("First")
	w.Git("checkout", "-qb", "work")
	for _, name := range []string{"a", "b", "c", "d"} {
		s.Write(name+".py", code(name))
		w.Commit("Add " + name)
	}
	w.Git("checkout", "-q", "main")
	w.Write("c.py", code("theirs"))
	w.Commit("Get in the way")
	w.Git("checkout", "-q", "work")
	w.Sh("! git rebase -q main")
	w.Write("c.py", code("c")+code("by_hand"))
	w.Commit("Resolve")
	assert.Equal(t, "3", w.Sh("for n in 0 1 2; do git notes --ref=trace list HEAD~$n; done | wc -l"))
	w.Git("rebase", "--continue")
	assert.Equal(t, "ai human", owners(w, "c.py"))
	assert.Equal(t, "ai", owners(w, "b.py"))
}
