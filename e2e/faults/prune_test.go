//go:build linux

package faults

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// aMonthLater ages the private state, and starts the session that prunes it.
func aMonthLater(w tools.World) {
	w.Sh("find " + traceDir + "/private -exec touch -d '31 days ago' {} +")
	fakeclaude.Start(w, "Later.")
}

func TestASessionOutlivesItsUncommittedLines(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	s.Say("Done.")
	aMonthLater(w)
	head := w.Commit("At last")
	w.Git("push", "-q")
	assert.Contains(t, wholeStatement(w, s), head)

	leftover := traceDir + "/private/attribution/.tmp-1"
	w.Write(leftover, "of a killed writer")
	aMonthLater(w)
	assert.NoDirExists(t, w.Path(traceDir+"/private/sessions/"+s.ID))
	assert.NoFileExists(t, w.Path(leftover))
}

func TestASessionThatAPushFailedToStoreWaits(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	s.Say("Done.")
	head := w.Commit("Add first")
	w.Write(traceDir+"/local-sessions", "a file in the way")
	assert.Contains(t, w.Must("git", "push", "-q").Stderr, "was not stored")
	assert.Equal(t, head, w.Read(traceDir+"/private/due/v1/"+s.ID), "version 1 of the mark")
	w.Sh("rm " + traceDir + "/local-sessions")
	aMonthLater(w)
	assert.Regexp(t, "Waiting to send +1 session that a push failed to store", w.Must("trace", "status").Stdout)

	w.Must("trace", "sync")
	assert.Contains(t, wholeStatement(w, s), head)
	assert.Regexp(t, "Waiting to send +nothing", w.Must("trace", "status").Stdout)
}
