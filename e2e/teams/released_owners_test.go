package teams

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// formatAndMove commits an agent's and a person's lines, a formatter's change of them, and a move of two lines.
func (m member) formatAndMove() {
	fakeclaude.Start(m.World, "Work.").Write("b.js", "const host = 'localhost'\nconst port = setting('port')\n")
	m.Write("b.js", m.Read("b.js")+"run('now')\n")
	m.Commit("Write")
	m.Write("b.js", "const host = \"localhost\";\nconst port = setting(\"port\");\nrun(\"now\");\n")
	m.Commit("Format")
	m.Write("c.js", "const host = \"localhost\";\nconst port = setting(\"port\");\n")
	m.Write("b.js", "run(\"now\");\n")
	m.Commit("Move")
}

// saveDuringCommand commits lines that an agent's command may have written.
func (m member) saveDuringCommand(name string) {
	m.Write("../data", code("unseen", 2))
	fakeclaude.Start(m.World, "Work.").Sh("F=../data; cat $F > " + name)
	m.Commit("Generate")
}

func TestTheReleaseReadsAndVerifiesOurRecords(t *testing.T) {
	m := newTeam(t, "attribution", "version: 1\n")
	m.formatAndMove()
	m.saveDuringCommand("d.py")
	m.push()
	assert.Equal(t, "AA H uu", m.owners("HEAD", "c.js")+" "+m.owners("HEAD", "b.js")+" "+m.owners("HEAD", "d.py"))

	old := m.Clone("old")
	trace := filepath.Join(tools.Released(t), "trace")
	old.Must(trace, "sync")
	old.Git("checkout", "-q", "feature")
	old.Must(trace, "verify", pullRequest)
	for _, name := range []string{"b.js", "c.js", "d.py"} {
		blame := old.Must(trace, "blame", "--json", "HEAD", name)
		assert.NotContains(t, blame.Stderr, "damaged")
		assert.Contains(t, blame.Stdout, `"unknown"`)
	}
	assert.Contains(t, old.Must(trace, "blame", "--json", "HEAD~3", "b.js").Stdout, `"ai"`)
}

func TestWeReadAndVerifyTheRecordsOfTheRelease(t *testing.T) {
	t.Parallel()
	m := member{tools.NewWorldIn(t, t.TempDir(), tools.Released(t))}
	m.Write("app.py", code("base", 4))
	m.Write(".chainloop/allowed_signers", "dev@example.com "+m.newKey("key"))
	m.Commit("Add the app")
	m.Must("trace", "init", "--claude", "--share", "attribution", "--sign-key", "../key")
	m.Commit("Set up trace")
	m.Sh("git push -q && git checkout -qb feature")
	m.mixedCommit()
	m.formatAndMove()
	m.push()

	current := member{m.With("PATH=" + tools.Bin(t) + string(os.PathListSeparator) + m.Getenv("PATH"))}
	current.synced("ci").Must("trace", "verify", "origin/main..origin/feature")
	current.onServer(squash)
	ci := current.synced("after")
	ci.Must("trace", "verify", "before..main")
	assert.Equal(t, "uuuuuAAAHH", ci.owners("main", "app.py"))
}

func TestALineThatACallMayHaveWrittenFailsWhereItsOwnWould(t *testing.T) {
	for cause, policy := range map[string]string{
		"d.py":              "noAI: [d.py]\n",
		"claude-code":       "agents: [codex]\n",
		"claude-sonnet-4-5": "models: ['claude-opus-*']\n",
	} {
		t.Run(policy, func(t *testing.T) {
			m := newTeam(t, "attribution", policy)
			m.saveDuringCommand("d.py")
			m.push()
			assert.Equal(t, "uu", m.owners("HEAD", "d.py"))
			m.synced("ci").fails("origin/feature", cause, pullRequest)
			m.onServer(squash)
			m.synced("after").fails("main", cause, "before..main")
		})
	}
}
