package ownership_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRewritesKeepOwners(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{
		"rebase":      "git rebase -q main",
		"merge":       "git merge -q main",
		"cherry-pick": "git checkout -q main && git cherry-pick work",
		"squash":      "git checkout -q main && git merge -q --squash work && git commit -qm Squash",
		"autostash":   "git reset -q HEAD~ && git pull -q --rebase --autostash . main && git commit -qam Again",
		"amend":       "git rebase -q main && git commit -q --amend -m Reworded",
		"revert":      "git rebase -q main && git revert HEAD && git revert HEAD",
	} {
		for hooks, env := range map[string][]string{
			"":               nil,
			" without hooks": {"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.hooksPath", "GIT_CONFIG_VALUE_0=/dev/null"},
		} {
			t.Run(name+hooks, func(t *testing.T) {
				p := newProject(t)
				p.mixedCommit()
				p.advanceMain()
				p.With(env...).Sh(command)
				p.expect("app", "H HHHH AAA HH")
			})
		}
	}
}

func TestAutosquashKeepsTheCounts(t *testing.T) {
	p := newProject(t)
	s := p.agent()
	s.Write("new", lines("ai", 10))
	p.Commit("Add")
	s.Edit("new", line("ai", 10), line("ai", 10)+lines("more", 6))
	p.Commit("fixup! Add")
	p.replace("new", line("ai", 1), lines("mine", 2))
	p.Commit("fixup! Add")
	p.Git("push", "-q")
	want := counts{AI: 15, Human: 2, Generated: 16}
	p.expectEvidence(s, want)

	p.Sh("git rebase -qi --autosquash main && git push -qf")
	assert.Equal(t, "1", p.Git("rev-list", "--count", "main.."))
	p.expectAdded("main..", 15, 2)
	p.expectEvidence(s, want)
}

func TestSquashInACloneWithoutHooks(t *testing.T) {
	p := newProject(t)
	p.mixedCommit()
	p.Git("push", "-q")
	p.Clone("server").Sh("git merge -q --squash origin/work && git commit -qm 'No trailer left' && git push -q origin main :work")
	p.Sh("git checkout -q main && git pull -q --prune && git branch -qD work && git reflog expire --expire=now --all && git gc -q --prune=now")
	p.expect("app", "HHHH AAA HH")
}

func TestConflictResolution(t *testing.T) {
	t.Parallel()
	for name, byAgent := range map[string]bool{"by the agent": true, "by the person": false} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			s := p.agent()
			insert(s, line("old", 4), line("ai", 1))
			p.Commit("Work")
			p.Git("checkout", "-q", "main")
			p.add("app", line("theirs", 1))
			p.Commit("Main")
			s.Sh("git merge work")
			assert.Contains(t, p.Read("app"), "<<<<<<<")

			resolved, glue := lines("old", 4)+line("ai", 1)+line("glue", 1)+line("theirs", 1), "H"
			if byAgent {
				s.Write("app", resolved)
				glue = "A"
			} else {
				p.Write("app", resolved)
			}
			p.Commit("Merge")
			p.expect("app", "HHHH A"+glue+"H")
		})
	}
}

func TestDiscardedLinesDoNotComeBack(t *testing.T) {
	p := newProject(t)
	s := p.agent()
	s.Edit("app", lines("old", 2), lines("ai", 2))
	s.Sh("git checkout -- app")
	p.add("app", line("mine", 1))
	p.Commit("Mine")
	p.expect("app", "HHHH H")
	p.expectTrailer()
}

func TestPushesOfEveryShape(t *testing.T) {
	p := newProject(t)
	first := p.mixedCommit()
	p.Git("checkout", "-qb", "second", "main")
	second := p.agent()
	second.Write("second", lines("second", 2))
	p.Sh("git add -A && git commit -q --no-verify -m Second && git checkout -q --detach main")
	tagged := p.agent()
	tagged.Write("tagged", lines("tagged", 4))
	p.Commit("Tagged")
	p.Git("tag", "-am", "Release", "v1")

	p.Git("push", "-q", "origin", "work", "second")
	p.expectEvidence(first, counts{AI: 3, Human: 2, Generated: 3})
	p.expectEvidence(second, counts{AI: 2, Generated: 2})
	assert.NoDirExists(t, p.evidenceDir(tagged), "its commit was not pushed")

	p.Git("push", "-q", "origin", "v1", ":second")
	p.expectEvidence(tagged, counts{AI: 4, Generated: 4})

	p.Git("checkout", "-q", "work")
	p.replace("app", line("ai", 1), "")
	p.Sh("git commit -qa --amend --no-edit && git push -qf origin work")
	p.expectEvidence(first, counts{AI: 2, Human: 2, Generated: 3})
}

func TestLaterCommitOnMainRenewsEvidenceAfterARename(t *testing.T) {
	p := newProject(t)
	p.Git("checkout", "-q", "main")
	s := p.agent()
	s.Write("new", lines("ai", 4))
	p.Commit("Add")
	p.Sh("git push -q && git mv new renamed && git commit -qm Rename && git push -q")
	p.replace("renamed", line("ai", 2), line("mine", 1))
	p.Commit("Correct")
	p.Git("push", "-q")
	p.expectEvidence(s, counts{AI: 3, Human: 1, Generated: 4})
}

func TestDamagedRecordNeverStopsACommit(t *testing.T) {
	p := newProject(t)
	p.mixedCommit()
	p.Git("notes", "--ref=trace", "add", "-f", "-m", "{broken")
	p.Sh("rm -r .git/chainloop-trace/private")
	p.add("app", line("later", 1))
	p.Commit("Later")
	p.expect("app", "HHHH UUU UU .")
}
