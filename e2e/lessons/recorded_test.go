package lessons

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

func recorded(t *testing.T) tools.World {
	w := newWorld(t).With("LESSONS_AUTO_SCAN_INTERVAL_HOURS=0")
	w.Must("trace", "init", "--claude", "--lessons")
	w.Commit("Record sessions")
	w.Git("push", "-q")
	return w
}

func TestAPulledLessonIsServedAndRecorded(t *testing.T) {
	w := recorded(t)
	session := fakeclaude.Start(w, "Tidy up")
	stash := fields{"command": "git stash"}
	assert.NotContains(t, session.Begin("Bash", stash).Reply, "Lesson")

	mate := w.Clone("mate").With("LESSONS_DATA_DIR=" + w.Path("../mate-data"))
	mate.Must("trace", "lessons", "add", "--team", "--json", draft("untracked files stayed and were later deleted"))
	mate.Must("trace", "lessons", "add", "--team", "--json", draft("{command} erases what nobody can recover", "type", "guard", "trigger", "git clean"))
	mate.Commit("Share two lessons")
	mate.Git("push", "-q")
	w.Git("pull", "-q")

	assert.Contains(t, session.Begin("Bash", stash).Reply, "untracked files stayed")
	assert.NotContains(t, session.Begin("Bash", stash).Reply, "Lesson")
	assert.Contains(t, session.Begin("Bash", fields{"command": "git clean -f"}).Reply, `"deny"`)
	evidence := w.Must("trace-hook", "session", session.ID).Stdout
	for _, l := range list(w, "active") {
		assert.EqualValues(t, 1, l["fired"])
		assert.Contains(t, evidence, l["slug"])
	}
}

func TestScanMinesRecordedSessions(t *testing.T) {
	w := recorded(t)
	session := fakeclaude.Start(w, "Run the checks")
	session.Say(tag)
	assert.Contains(t, w.Must("trace", "lessons", "scan").Stdout, "the check target needs generated files")
	assert.Contains(t, w.Must("trace", "lessons", "scan").Stderr, "1 unchanged")
	w.Sh("trace-hook session " + session.ID + " | trace-lessons scan -")
	candidates := list(w, "all")
	require.Len(t, candidates, 1)
	assert.Equal(t, []any{"candidate", 1.0}, []any{candidates[0]["status"], candidates[0]["occurrenceCount"]})
}

func TestScanMinesAnImportedSessionUntilItIsForgotten(t *testing.T) {
	w := newWorld(t).With("LESSONS_AUTO_SCAN_INTERVAL_HOURS=0")
	session := fakeclaude.Start(w, "Add the greeting")
	session.Write("hello.txt", "Hello from before any hook\n")
	session.Result(session.Ask("Bash", fields{"command": "python gen.py"}), "bash: python: command not found", true)
	session.Result(session.Ask("Bash", fields{"command": "python3 gen.py"}), "", false)
	w.Commit("Greet")
	w.Must("trace", "init", "--claude", "--lessons")
	w.Must("trace", "import")
	assert.Contains(t, w.Must("trace", "lessons", "scan").Stdout, "Run `python3`, not `python`")

	w.Must("trace", "forget", "--yes", session.ID)
	w.Must("trace", "import")
	w.Must("trace", "lessons", "scan", "--full")
	w.Must("trace-lessons", "scan", "--full", session.Transcript)
	assert.Empty(t, list(w, "all"))
}

func TestAddSaysWhenLessonsAreOff(t *testing.T) {
	w := newWorld(t)
	w.Must("trace", "init", "--claude")
	assert.Contains(t, w.Must("trace", "lessons", "add", "use pnpm, not npm").Stderr, "trace init --lessons")
	w.Must("trace", "init", "--lessons")
	assert.NotContains(t, w.Must("trace", "lessons", "add", "no git stash").Stderr, "trace init")
}
