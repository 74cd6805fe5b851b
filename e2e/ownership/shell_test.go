package ownership_test

import (
	"testing"
	"time"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/stretchr/testify/assert"
)

// generator is a script, outside the checkout, that appends a line to "app".
func (p project) generator() string {
	p.Write("../gen", "printf '%s' '"+line("gen", 1)+"' >> app\n")
	return "sh ../gen"
}

func TestShellCommandsLeaveUncommittedHumanLines(t *testing.T) {
	p := newProject(t)
	p.add("app", lines("mine", 2))
	p.Write("notes", lines("note", 3))
	s := p.agent()
	s.Sh("perl -pi -e 's/^old2/changed/' app; exit 1")
	s.Sh(p.generator())
	s.Sh("sed s/^note1/first/ notes > ../t && mv ../t notes")
	s.Sh("cat > new <<'END'\n" + lines("ai", 2) + "END")
	p.Commit("Add")
	p.expect("app", "HAHH HH A")
	p.expect("notes", "AHH")
	p.expect("new", "AA")
}

func TestCopiesAndMovesAreNotTheAgents(t *testing.T) {
	p := newProject(t)
	p.Write("notes", lines("note", 3))
	p.Write("../shuffle", "mv notes moved; cp app copied\n")
	s := p.agent()
	s.Sh("cp app copy && head -n 2 app > part")
	s.Sh("sh ../shuffle")
	p.Commit("Shuffle")
	p.expect("copy", "....")
	p.expect("part", "..")
	p.expect("copied", "....")
	p.expect("moved", "HHH")
	p.expectTrailer()
}

func TestOnlyACallRemovesLinesAsAI(t *testing.T) {
	p := newProject(t, "seq 3 > unused; seq 11 15 > unwanted")
	s := p.agent()
	s.Sh("rm unused && echo 'done := true' >> app")
	p.Sh("rm unwanted")
	p.Commit("Clean up")
	p.Git("push", "-q")
	p.expectEvidence(s, counts{AI: 1, AIRemoved: 3, Generated: 1})
}

func TestEditOfAnotherSessionDuringAShellCall(t *testing.T) {
	p := newProject(t)
	first, second := p.agent(), p.agent()
	first.Sh(p.generator(), func() { second.Write("new", lines("ai", 2)) })
	p.Commit("Add")
	p.expect("new", "22", first, second)
	p.expect("app", "HHHH 1", first, second)
}

func TestPersonTypesDuringATestRun(t *testing.T) {
	p := newProject(t)
	p.agent().Sh("echo 'case := 1' > cases && ./run_tests.sh", func() { p.add("app", line("mine", 1)) })
	p.Commit("Add")
	p.expect("app", "HHHH U")
	p.expect("cases", "A")
}

func TestPersonSavesBeforeApprovingACommand(t *testing.T) {
	p := newProject(t)
	s, command := p.agent(), p.generator()
	call := s.Begin("Bash", fakeclaude.Fields{"command": command})
	p.Write("notes", line("mine", 1))
	began := time.Now()
	p.Sh(command)
	s.Finish(call, began, fakeclaude.Fields{}, "", false)
	p.Commit("Add")
	p.expect("notes", "U") // A closing hook that starts late looks the same.
	p.expect("app", "HHHH A")
}

func TestBackgroundCommandUntilItsNotice(t *testing.T) {
	p := newProject(t)
	s := p.agent()
	p.Write("../slow", "echo '"+lines("ai", 2)+"'\n")
	call := s.Begin("Bash", fakeclaude.Fields{"command": "sh ../slow > out", "run_in_background": true})
	s.Finish(call, time.Now(), fakeclaude.Fields{"backgroundTaskId": "b1"}, "Started.", false)
	p.Write("out", lines("ai", 2))
	p.add("app", line("mine", 1))
	s.Prompt("<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>" + call.ID + "</tool-use-id>\n</task-notification>")
	p.add("out", line("mine", 2))
	p.Commit("Add")
	p.expect("out", "AA H")
	p.expect("app", "HHHH U")
}

func TestCallThatNeverCloses(t *testing.T) {
	p := newProject(t)
	s := p.agent()
	p.Write("../slow", "echo '"+lines("ai", 2)+"'\n")
	call := s.Begin("Bash", fakeclaude.Fields{"command": "sh ../slow > out"})
	p.Write("out", lines("ai", 2))
	s.Result(call, "Done.", false)
	p.add("app", line("mine", 1))
	s.Prompt("Go on.")
	p.add("app", line("mine", 2))
	p.Commit("Add")
	p.expect("out", "AA")
	p.expect("app", "HHHH UH")
}

func TestPersonCommitsFromInsideTheAgentAfterARefusal(t *testing.T) {
	p := newProject(t)
	s := p.agent()
	s.Refuse(s.Begin("Bash", fakeclaude.Fields{"command": "./gen >> app && git commit -am Generate"}))
	p.add("app", lines("mine", 2))
	p.With("CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID="+s.ID).Git("commit", "-qam", "Mine")
	p.expect("app", "HHHH HH")
	p.expectTrailer()
}

func TestOneCallEditsAndCommits(t *testing.T) {
	t.Parallel()
	for _, commit := range []string{"git add app && git commit -qm x", "git commit -qam x", "git commit -qm x --only app"} {
		t.Run(commit, func(t *testing.T) {
			p := newProject(t)
			p.add("app", line("mine", 1))
			s := p.agent()
			s.Sh(p.generator() + " && " + commit + " && echo 'later := 1' >> app")
			p.expect("app", "HHHH H A")
			p.expectTrailer(s)
			p.Commit("The rest")
			p.expect("app", "HHHH H AA")
		})
	}
}

func TestWhatTheAgentsGitBringsInIsNotItsOwn(t *testing.T) {
	t.Parallel()
	for _, bring := range []string{"git stash pop", "git cherry-pick -n side", "git merge side", "git checkout side -- app", "git pull . side"} {
		t.Run(bring, func(t *testing.T) {
			p := newProject(t)
			p.Git("checkout", "-qb", "side")
			p.add("app", lines("theirs", 2))
			p.Sh("git stash -q && git stash apply -q && git commit -qam Side && git checkout -q work")
			p.agent().Sh(bring + " && " + p.generator())
			p.Commit("Add")
			p.expect("app", "HHHH .. A")
		})
	}
}

func TestSessionReachesAnotherClone(t *testing.T) {
	p := newProject(t)
	s := p.agent()
	s.Sh("git clone -q " + p.Remote + " ../other && cd ../other && echo 'first := 1' >> app")
	s.Write("../other/new", lines("ai", 2))
	s.Sh("git -C ../other add -A && git -C ../other commit -qm Add && git -C ../other push -q origin HEAD:other")
	other := p.at("../other")
	other.expect("app", ".... A")
	other.expect("new", "AA")
	other.expectTrailer(s)
	other.expectEvidence(s, counts{AI: 3, Generated: 3})
}

func TestCheckoutsThatHaveNotOptedInAreLeftAlone(t *testing.T) {
	p := newProject(t)
	p.Sh("git init -q ../beside && git init -q nested")
	const listing = "find ../beside/.git nested/.git | sort"
	before := p.Sh(listing)
	s := p.agent()
	s.Write("nested/new", lines("ai", 2))
	s.Sh("cd ../beside && echo x > a && " + p.generator())
	s.Say("Done.")
	assert.Equal(t, before, p.Sh(listing))
}

func TestLinkedWorktree(t *testing.T) {
	p := newProject(t)
	s := p.agent()
	s.Sh("git worktree add -q .claude/worktrees/w")
	s.Write(".claude/worktrees/w/new", lines("ai", 2))
	p.Write("new", lines("mine", 2))
	s.Sh("cd .claude/worktrees/w && echo 'more := 1' >> app && git add -A && git commit -qm Add")
	linked := p.at(".claude/worktrees/w")
	linked.expect("new", "AA")
	linked.expect("app", "HHHH A")
	linked.expectTrailer(s)

	p.Sh("git add new && git commit -qm Mine")
	p.expect("new", "HH")
}

func TestSubmodule(t *testing.T) {
	p := newProject(t)
	p.Git("submodule", "add", "-q", p.Remote, "lib")
	p.Commit("Add a submodule")
	s := p.agent()
	s.Write("lib/new", lines("ai", 2))
	s.Sh("cd lib && git add -A && git commit -qm Add")
	p.at("lib").expect("new", "AA")
	p.at("lib").expectTrailer(s)
	p.Commit("Update the submodule")
	p.expectAdded("HEAD~..", 0, 0)
}
