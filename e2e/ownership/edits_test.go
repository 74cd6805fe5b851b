package ownership_test

import (
	"strings"
	"testing"

	"github.com/trace/trace/e2e/internal/fakeclaude"
)

func TestPersonAddsLinesAfterTheLastHook(t *testing.T) {
	p := newProject(t)
	s := p.agent()
	s.Write("new", lines("ai", 10))
	p.add("new", lines("mine", 5))
	p.Commit("Add")
	p.expectAdded("main..", 10, 5)
	p.expectTrailer(s)
}

func TestAgentThatOnlyLooksOwnsNothing(t *testing.T) {
	p := newProject(t)
	p.Write("new", lines("mine", 10))
	p.Git("add", "new")
	s := p.agent()
	s.Sh("cat new; git diff --cached", func() { p.replace("new", lines("mine", 2), lines("fixed", 2)) })
	p.Commit("Add")
	p.expectAdded("main..", 0, 10)
	p.expectTrailer()
}

func TestPersonReplacesAllThatTheAgentWrote(t *testing.T) {
	p := newProject(t)
	s := p.agent()
	s.Write("new", lines("ai", 10))
	s.Write("kept", line("kept", 1))
	p.Write("new", lines("mine", 10))
	p.Commit("Add")
	p.expect("new", strings.Repeat("H", 10))
	p.Git("push", "-q")
	p.expectEvidence(s, counts{AI: 1, Human: 10, Generated: 11})
}

func TestPersonTypesTheSameTextAtThePermissionPrompt(t *testing.T) {
	p := newProject(t)
	p.agent().Edit("app", line("old", 1), "if ready {\n}\n", func() { p.add("app", "if done {\n}\n") })
	p.Commit("Add")
	p.expect("app", "AA HHH HH")
}

func TestEndedSessionStaysOutOfLaterCommits(t *testing.T) {
	p := newProject(t)
	first := p.mixedCommit()
	first.Say("Done.")
	first.Fire("SessionEnd", fakeclaude.Fields{"reason": "other"})
	p.Write("unrelated", lines("other", 50))
	p.Commit("Unrelated")
	p.expectTrailer()

	second := p.agent()
	second.Write("new", lines("second", 20))
	p.Commit("Add")
	p.expectAdded("HEAD~..", 20, 0)
	p.expectTrailer(second)
}

func TestEditThatOnlyTheTranscriptShows(t *testing.T) {
	p := newProject(t)
	s := p.agent()
	call := s.Ask("Edit", fakeclaude.Fields{"file_path": p.Path("app"), "old_string": line("old", 2), "new_string": lines("ai", 2)})
	p.replace("app", line("old", 2), lines("ai", 2))
	s.Result(call, "Done.", false)
	call = s.Ask("Write", fakeclaude.Fields{"file_path": p.Path("new"), "content": lines("unseen", 2)})
	p.Write("new", lines("unseen", 2))
	s.Result(call, "Done.", false)
	p.add("app", line("mine", 1))
	p.Commit("Add")
	p.expect("app", "H AA HH H")
	p.expect("new", "[AU]{2}")
}

func TestLayoutKeepsTheFirstOwner(t *testing.T) {
	p := newProject(t)
	s := p.mixedCommit()
	p.Write("app", strings.ReplaceAll(p.Read("app"), " := ", "   :=   "))
	p.Commit("Align")
	p.expect("app", "HHHH AAA HH")
	s.Write("app", "\t"+strings.TrimSuffix(strings.ReplaceAll(p.Read("app"), "\n", "\r\n\t"), "\t"))
	p.Commit("Indent, with other line ends")
	p.expect("app", "HHHH AAA HH")
}

func TestFormatterInPreCommit(t *testing.T) {
	p := newProject(t)
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\nawk '{ sub(/[{][}]/, \"{\\n}\") } 1' app > .git/formatted && cp .git/formatted app && git add app\n")
	p.Sh("chmod +x .git/hooks/pre-commit")
	s := p.agent()
	insert(s, line("old", 1), "class Shape {}\n")
	p.add("app", "class Mine {}\n")
	p.Commit("Add")
	p.expect("app", "H AA HHH HH")
	s.Sh("echo 'class Third {}' >> app && git commit -qam Third")
	p.expect("app", "H AA HHH HH AA")
}

func TestRenameThatKeepsLittle(t *testing.T) {
	p := newProject(t)
	p.agent().Write("first", lines("ai", 3))
	p.Commit("Add")
	p.Git("mv", "first", "second")
	p.add("second", lines("mine", 12))
	p.Commit("Rename and extend")
	p.expect("second", "AAA H{12}")
}

func TestAgentMovesABlockBetweenFiles(t *testing.T) {
	p := newProject(t)
	s := p.agent()
	s.Edit("app", lines("old", 3), "")
	s.Write("lib", line("ai", 1)+lines("old", 3))
	p.Commit("Extract")
	p.expect("lib", "A HHH")
}

func TestLockfilesAndGeneratedFilesCountNowhere(t *testing.T) {
	p := newProject(t, "echo 'gen.out linguist-generated' > .gitattributes")
	s := p.agent()
	s.Write("new", lines("ai", 10))
	s.Sh("seq 5000 > package-lock.json; seq 9 > gen.out; printf 'a\\0b\\n' > image")
	p.Commit("Add")
	p.expectAdded("main..", 10, 0)
}
