//go:build linux

package faults

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

const attributionDir = traceDir + "/private/attribution"

// awaitRecord returns the note of HEAD, once the process that writes it has let go of the lock.
func awaitRecord(w tools.World) string {
	note := w.Sh("until git notes --ref=trace show; do sleep 0.1; done")
	require.NoError(w.T, holdLock(w).Close())
	return note
}

func holdLock(w tools.World) *os.File {
	lock, err := os.Open(w.Path(attributionDir + "/lock"))
	require.NoError(w.T, err)
	require.NoError(w.T, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	return lock
}

func TestACommitThatRunsOutOfTimeIsRecordedInTheBackground(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	w.Write("mine.py", code("mine"))
	w.With("TRACE_COMMIT_WAIT=0s").Commit("Hurry")
	assert.Contains(t, awaitRecord(w), s.ID)
	assert.Equal(t, "ai", owners(w, "first.py"))
	assert.Equal(t, "human", owners(w, "mine.py"))
}

func TestACommitDoesNotWaitForAnotherThatIsBeingRecorded(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	lock := holdLock(w)
	w.With("TRACE_COMMIT_WAIT=30s").Commit("Meanwhile")
	assert.Contains(t, w.Git("log", "-1", "--format=%B"), s.ID)
	require.NoError(t, lock.Close())
	assert.Contains(t, awaitRecord(w), s.ID)
}

func TestTheNotesKeepEveryRecordAndAShortHistory(t *testing.T) {
	t.Parallel()
	w, _ := recording(t)
	const commits = 18
	for n := range commits {
		w.Commit(fmt.Sprint("Step ", n))
	}
	depth, err := strconv.Atoi(w.Git("rev-list", "--count", "refs/notes/trace"))
	require.NoError(t, err)
	assert.Less(t, depth, 16)
	w.Sh("git fsck --strict --no-dangling && git gc -q --prune=now")
	w.Commit("After the refs were packed")
	assert.Equal(t, strconv.Itoa(commits+2), w.Sh("git notes --ref=trace list | wc -l"))
	assert.Equal(t, "ai", owners(w, "first.py"))
}

func TestARunOfFixupsIsRecordedOnce(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	w.Commit("First")
	for _, name := range []string{"a", "b", "c"} {
		s.Write(name+".py", code(name))
		w.Write(name+".py", code(name)+code("by_hand_"+name))
		w.Commit("Add " + name)
	}
	w.With(`GIT_SEQUENCE_EDITOR=sed -i 2,\$s/^pick/fixup/`).Git("rebase", "-qi", "HEAD~4")
	assert.Contains(t, w.Git("notes", "--ref=trace", "show"), s.ID)
	assert.Equal(t, "ai human", owners(w, "b.py"))
	w.Git("push", "-q")
	assert.Equal(t, "6", w.Sh("git notes --ref=trace list | wc -l"))
}

func TestTheCacheNoticesANewRecordAndSurvivesDamage(t *testing.T) {
	t.Parallel()
	w, _ := recording(t)
	w.Commit("First")
	w.Git("push", "-q")
	mate := w.Clone("mate")
	mate.Sh("git checkout -q -b squashed HEAD~ && git merge -q --squash main && git -c core.hooksPath=/dev/null commit -qm Squashed && git reflog expire --expire=all --all")
	assert.Equal(t, "unknown", owners(mate, "first.py"))
	require.NotEmpty(t, mate.Sh("ls "+attributionDir+"/cache"))

	mate.Git("fetch", "-q", w.Dir, "refs/notes/trace:refs/notes/trace")
	assert.Equal(t, "ai", owners(mate, "first.py"))
	assert.Equal(t, "ai", owners(mate, "first.py"), "from the cache")
	mate.Sh("find " + attributionDir + "/cache -type f | xargs sed -i s/ai/AI/")
	assert.Equal(t, "ai", owners(mate, "first.py"))
}
