package views

import (
	"strings"
	"testing"
	"time"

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

func TestAReportOfSomePathsOrDaysSharesNoOtherPrompt(t *testing.T) {
	t.Parallel()
	w := recording(t)
	s := fakeclaude.Start(w, "Draft my letter")
	s.Write("letter.txt", code("letter", 3))
	w.Commit("Add a letter")
	s.Prompt("Write the cache")
	s.Write("cache.py", code("cache", 3))
	later := time.Now().AddDate(0, 0, 4)
	w.With("GIT_COMMITTER_DATE=" + later.Format(time.RFC3339)).Commit("Add a cache")

	since := later.AddDate(0, 0, -2).Format(time.DateOnly)
	for _, part := range [][]string{{"--since", since}, {"--", "cache.py"}, {"start..HEAD", "--", "cache.py"}} {
		page := w.Must("trace", append([]string{"report", "--format", "html"}, part...)...).Stdout
		assert.True(t, strings.Contains(page, "Write the cache"), "%v lacks its own prompt", part)
		assert.False(t, strings.Contains(page, "Draft my letter"), "%v shares another prompt", part)
	}
	assert.True(t, strings.Contains(w.Must("trace", "report", "--format", "html", "--all-turns", "--", "cache.py").Stdout, "Draft my letter"))
}

func TestWhyPromisesNoPromptForAnOwnerFromGitAI(t *testing.T) {
	t.Parallel()
	w := recording(t)
	note := "old.py\n  abcd1234abcd1234 1-2\n---\n" +
		`{"schema_version":"authorship/3.0.0","prompts":{"abcd1234abcd1234":{"agent_id":{"tool":"cursor","id":"s1","model":"m"}}}}`
	w.Git("notes", "--ref", "ai", "add", "-m", note, "start~1")
	w.Must("trace", "import")
	why := w.Must("trace", "why", "old.py:1").Stdout
	assert.Contains(t, why, "there is no prompt")
	assert.NotContains(t, why, "trace sync")
}
