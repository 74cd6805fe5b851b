package views

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

func TestAPromptThatWasCapturedAsASpecStillNamesItsSession(t *testing.T) {
	t.Parallel()
	w := recording(t, "--share", "evidence")
	secret := "ghp_" + strings.Repeat("x7Kq", 3) + "R2mZ9pLw4VtB8nYc3HdF6sJa"
	ticket := "Make the parser in " + w.Dir + "/old.py fast with " + secret
	s := fakeclaude.Start(w, ticket)
	s.Write(".chainloop/specs/"+s.ID+"/ticket.md", "---\nkind: ticket\ntitle: The ticket\n---\n"+ticket+"\n")
	s.Say("I would add a cache.")
	s.Prompt("Go ahead")
	s.Write("cache.py", code("cache", 3))
	s.Say("Added.")
	w.Commit("Add a cache")
	w.Git("push", "-q")
	mate := w.Clone("mate")
	mate.Must("trace", "sync")

	for _, clone := range []tools.World{w, mate} {
		list := clone.Must("trace", "sessions", "--json").Stdout
		assert.Contains(t, list, "Make the parser in")
		assert.NotContains(t, list, secret)
		page := clone.Must("trace", "report", "--format", "html").Stdout
		assert.Contains(t, page, "Make the parser in old.py")
		assert.False(t, strings.Contains(page, w.Dir), "the page names the author's folder")
		assert.False(t, strings.Contains(page, secret), "the page holds the secret")
	}
}
