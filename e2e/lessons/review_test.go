package lessons

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
)

func TestAPersonReviewsWhatASessionTaught(t *testing.T) {
	w := recorded(t)
	s := fakeclaude.Start(w, "Set the project up")
	s.Sh("git branch --lst")
	s.Sh("git branch --list")
	s.Sh("git stash")
	s.Prompt("no, never run git stash")
	s.Sh("git gc --quiet")
	s.Prompt("Don't run git gc")
	s.Say("Understood")
	w.Must("trace", "lessons", "scan")
	require.Len(t, list(w, "candidate"), 3)

	// The script program gives the command a terminal.
	typed := "what\nk\ne\nLeave the housekeeping to me\n\n\n\nd\n"
	screen := w.Input(typed).Must("script", "-qec", "trace lessons review", "/dev/null").Stdout
	assert.Contains(t, screen, "3 of 3: Give `git branch` `--list`, not `--lst`")
	assert.Contains(t, screen, "would have fired at 1 call, 1 rightly")
	assert.Len(t, list(w, "active"), 2)
	assert.Len(t, list(w, "archived"), 1)

	next := fakeclaude.Start(w, "Go on")
	replies := next.Sh("git stash").Reply + next.Sh("git gc --quiet").Reply
	assert.Contains(t, replies, "Leave the housekeeping to me")
	assert.NotContains(t, next.Sh("git branch --lst").Reply, "Lesson")
	next.Say("Done")
	w.Must("trace", "lessons", "scan", "--full")
	assert.Empty(t, list(w, "candidate"))
	assert.Contains(t, w.Must("trace", "lessons", "list").Stdout, "1 of 1")
}
