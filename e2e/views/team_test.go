package views

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/e2e/internal/fakeclaude"
)

func TestATeammateReadsSharedEvidence(t *testing.T) {
	t.Parallel()
	s := tell(t, "--share", "evidence")
	s.Git("push", "-q", "--tags", "origin", "main")
	mate := s.Clone("mate")
	mate.Must("trace", "sync")

	assert.Equal(t, stats(s.World, "start..HEAD"), stats(mate, "start..HEAD"))
	assert.Contains(t, mate.Must("trace", "sessions").Stdout, "shared")
	for _, args := range [][]string{{"why", "src/app.py:1"}, {"show", s.first.ID[:8]}, {"report"}, {"report", "--format", "markdown"}} {
		shown := mate.Must("trace", args...).Stdout
		assert.Contains(t, shown, "Write the app. My token is [CHAINLOOP_TRACE_REDACTED", args)
		assert.NotContains(t, shown, s.secret, args)
		assert.NotContains(t, shown, "\x1b", args)
	}
}

func TestAShallowCloneSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	const hint = "git fetch --unshallow"
	s := tell(t, "--share", "attribution")
	s.Git("push", "-q")
	s.Git("clone", "-q", "--depth=2", "file://"+s.Remote, "../job")
	job := s.At("../job")
	job.Must("trace", "sync")

	assert.Contains(t, job.Must("trace", "stats").Stderr, hint)
	assert.Contains(t, job.Must("trace", "export", "--format", "agent-trace").Stderr, hint)
	assert.Contains(t, job.Must("trace", "report").Stdout, hint)
	assert.Contains(t, job.Must("trace", "report", "--format", "markdown").Stdout, hint)
	assert.Contains(t, job.Must("trace", "blame", "src/app.py").Stderr, hint)
	assert.NotContains(t, job.Must("trace", "why", "src/app.py:1").Stdout, "Commit", "the clone's last commit did not add the line")
	assert.Contains(t, job.Run("trace", "stats", "HEAD~2..").Stderr, hint)

	assert.Empty(t, job.Must("trace", "stats", "HEAD~1..").Stderr)
	assert.Empty(t, job.Must("trace", "blame", "lib/two words.py").Stderr)
}

func TestASquashOnTheServerCountsOnce(t *testing.T) {
	t.Parallel()
	w := recording(t, "--share", "attribution")
	w.Git("checkout", "-qb", "feature")
	session := fakeclaude.Start(w, "Write two modules")
	for _, name := range []string{"one", "two"} {
		session.Write(name+".py", code(name, 5))
		w.Commit("Add " + name)
	}
	w.Git("push", "-q")
	w.Clone("server").Sh("git merge -q --squash origin/feature && git commit -qm 'Add modules (#1)' && git push -q")
	lead := w.Clone("lead")
	lead.Must("trace", "sync")

	counts := stats(lead, "HEAD~1..")
	for _, key := range []string{"ai_lines_generated", "ai_lines_added", "ai_lines_alive"} {
		assert.EqualValues(t, 10, counts[key], key)
	}
	assert.Contains(t, lead.Must("trace", "report", "--format", "markdown", "HEAD~1..").Stdout, "0 of 1 commit, and 1 recognised")
}

func TestAForkHasItsOwnPromptAndTokens(t *testing.T) {
	t.Parallel()
	w := recording(t, "--share", "evidence")
	parent := fakeclaude.Start(w, "Write the parser")
	parent.Write("parser.py", code("parser", 3))
	fork := fakeclaude.In(w)
	w.Write(fork.Transcript, strings.ReplaceAll(w.Read(parent.Transcript), parent.ID, fork.ID))
	fork.Fire("SessionStart", fakeclaude.Fields{"source": "fork"})
	fork.Prompt("Try a lexer instead")
	fork.Write("lexer.py", code("lexer", 3))
	w.Commit("Add both")
	w.Git("push", "-q")
	mate := w.Clone("mate")
	mate.Must("trace", "sync")

	assert.EqualValues(t, 2*fakeclaude.InputTokens, stats(w)["input_tokens"])
	for _, list := range []string{w.Must("trace", "sessions").Stdout, mate.Must("trace", "sessions").Stdout} {
		assert.Regexp(t, fork.ID[:8]+".*Try a lexer instead", list)
		assert.Regexp(t, parent.ID[:8]+".*Write the parser", list)
	}
}
