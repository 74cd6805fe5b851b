package ownership_test

import (
	"testing"
	"time"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/stretchr/testify/assert"
)

func TestSaveAtThePromptInAFileThatTheCommandEdits(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ command, typed, want string }{
		"named":         {"sed -i.x s/old1/renamed/ app && rm app.x", lines("mine", 2), "A HHH UU"},
		"inline script": {`$(echo sh) -c 'echo own >> app'`, lines("mine", 2), "HHHH UU A"},
		"nothing typed": {"sed -i.x s/old1/renamed/ app && rm app.x", "", "A HHH"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			s := p.agent()
			call := s.Begin("Bash", fakeclaude.Fields{"command": c.command})
			p.add("app", c.typed)
			began := time.Now()
			p.Sh(c.command)
			s.Finish(call, began, fakeclaude.Fields{}, "", false)
			p.Commit("Edit")
			p.expect("app", c.want)
		})
	}
}

func TestSaveAtThePromptOfACommandThatCommitsIt(t *testing.T) {
	p := newProject(t)
	s, command := p.agent(), p.script("echo own >> app && git add -A && git commit -qm All")
	call := s.Begin("Bash", fakeclaude.Fields{"command": command})
	p.Write("notes", line("mine", 1))
	began := time.Now()
	p.With("CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID="+s.ID).Sh(command)
	s.Finish(call, began, fakeclaude.Fields{}, "", false)
	p.expect("notes", "U")
	p.expect("app", "HHHH A")
}

func TestPersonEditsTheTargetOfACallThatNeverClosed(t *testing.T) {
	p := newProject(t)
	s, command := p.agent(), "sed -i.x s/old1/renamed/ app && rm app.x"
	call := s.Begin("Bash", fakeclaude.Fields{"command": command})
	p.Sh(command)
	s.Result(call, "Done.", false)
	p.add("app", lines("mine", 2))
	p.Commit("Edit")
	p.expect("app", "A HHH UU")
}

func TestLostContentLeavesAFileInDoubtUntilItIsCommitted(t *testing.T) {
	p := newProject(t)
	insert(p.agent(), line("old", 4), lines("ai", 3))
	p.Sh("rm .git/chainloop-trace/private/journal/contents/* && git commit -q --allow-empty -m Between")
	p.Commit("Lost")
	p.add("app", line("mine", 1))
	p.Commit("Later")
	p.expect("app", "HHHH UUU H")
}

func TestIgnoredFilesAreNotGenerated(t *testing.T) {
	p := newProject(t)
	p.Write(".gitignore", "out/\n")
	p.Commit("Ignore")
	s := p.agent()
	s.Write("out/bundle", lines("built", 9))
	s.Write(":new", lines("ai", 3))
	p.Commit("Add")
	p.Git("push", "-q", "origin", "work")
	p.expectEvidence(s, counts{AI: 3, Generated: 3})
}

func TestPartialCloneWhoseBlobsAreOutOfReach(t *testing.T) {
	p := newProject(t)
	p.mixedCommit()
	p.Git("push", "-q", "origin", "work")
	p.At(p.Remote).Git("config", "uploadpack.allowFilter", "true")
	p.Git("clone", "-q", "--filter=blob:none", "-b", "work", "file://"+p.Remote, "../clone")
	clone := p.at("../clone")
	clone.Git("remote", "set-url", "origin", p.Path("../gone"))
	insert(clone.agent(), line("mine", 2), line("new", 1))
	clone.Commit("Offline")
	clone.expect("app", "UUUU UUU UU A")
	assert.Contains(t, clone.Must("trace", "blame", "app").Stderr, "missing")
}
