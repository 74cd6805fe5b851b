package lessons

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/e2e/internal/fakeclaude"
)

func TestALessonIsShownAtItsCall(t *testing.T) {
	w := recorded(t)
	w.Must("trace", "lessons", "add", "--json", draft("untracked files stayed and were later deleted"))
	session := fakeclaude.Start(w, "Tidy up")
	call := session.Sh("git stash")
	session.Write("tidy.txt", "all is tidy\n")
	w.Commit("Tidy up")

	assert.Regexp(t, `(?s)Call Bash.*Lesson .*untracked files stayed.*Call Write`, w.Must("trace", "show", "last").Stdout)
	assert.Regexp(t, `"lessons":\[\{.*"call":"`+call.ID+`".*untracked files stayed`, w.Must("trace", "show", "--json", "last").Stdout)
	assert.Regexp(t, `git stash.*"kind":"lesson".*untracked files stayed.*all is tidy`, w.Must("trace", "report").Stdout)
}
