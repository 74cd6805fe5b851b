package attribution_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFilesThatGitStatusHides(t *testing.T) {
	t.Parallel()
	const generate = "sh ../gen"
	for name, play := range map[string]func(w world){
		"an ignored file, added by force": func(w world) {
			w.Sh("echo b.py > .gitignore; echo 'seq 2 > b.py' > ../gen")
			w.agentRuns(generate)
			w.append("b.py", "mine = 1\n")
			w.Git("add", "-f", "b.py")
			w.expectOwners("b.py", "uuu")
		},
		"a file that is no longer ignored": func(w world) {
			w.Sh("echo b.py > .gitignore; echo 'seq 2 > b.py; sleep 0.05' > ../gen")
			w.agentRuns(generate)
			w.Sh("rm .gitignore")
			w.expectOwners("b.py", "uu")
		},
		"an assume-unchanged file": func(w world) {
			w.Sh("git update-index --assume-unchanged a.py; echo 'seq 2 >> a.py; sleep 0.05' > ../gen")
			w.agentRuns(generate)
			w.Git("update-index", "--no-assume-unchanged", "a.py")
			w.expectOwners("a.py", "uuuu uu")
		},
		"a worktree that nothing points to": func(w world) {
			w.Sh("git worktree add -q ../side; echo 'seq 2 > $(echo ../si?e)/b.py; sleep 0.05' > ../gen")
			w.agentRuns(generate)
			w.at("../side").expectOwners("b.py", "uu")
		},
		"a file whose name is not UTF-8": func(w world) {
			w.Sh(`printf '%s\n' 'seq 2 > "$(printf "caf\351.py")"; sleep 0.05' > ../gen`)
			w.agentRuns(generate)
			w.expectOwners("caf\xe9.py", "uu")
		},
		"a person's ignored file from before the call": func(w world) {
			w.Sh("echo b.py > .gitignore; echo 'mine = 1' > b.py; echo : > ../gen; sleep 0.05")
			w.agentRuns(generate)
			w.Git("add", "-f", "b.py")
			w.expectOwners("b.py", "H")
		},
		"a person's files that a call only touches, or that come after it": func(w world) {
			w.Sh("echo 'mine = 1' > b.py; echo 'touch *.py; sleep 0.05' > ../gen")
			w.agentRuns(generate)
			w.Write("c.py", "other = 1\n")
			w.expectOwners("b.py", "H")
			w.expectOwners("c.py", "H")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			play(newWorld(t, false))
		})
	}
}

func TestWhatAPreCommitHookAddsIsNobodys(t *testing.T) {
	t.Parallel()
	const add = `for f in $(git diff --cached --name-only); do echo "checked = True" >> $f; git add $f; done`
	const fixAndFail = `grep -q fixed b.py || { sed -i.x s/ai_1/fixed/ b.py; rm b.py.x; exit 1; }`
	const touch = `for f in $(git diff --cached --name-only); do sleep 0.05; cp $f ../copy; cp ../copy $f; git add $f; done`
	for name, c := range map[string]struct{ hook, commit, file, want string }{
		"a line in each file":       {add, "git add -A && git commit -qm work", "b.py", "XX HH u"},
		"in a person's file":        {add, "git add -A && git commit -qm work", "a.py", "uuuu HH u"},
		"with commit -a":            {add, "git commit -qam work", "a.py", "uuuu HH u"},
		"a whole file":              {"sleep 1.1; seq 2 > $(echo c).py; git add .", "git commit -qam work", "c.py", "uu"},
		"a copy":                    {"sleep 0.02; cp b.py c.py; git add c.py", "git add -A && git commit -qm work", "c.py", "uu uu"},
		"a fix, and a second try":   {fixAndFail, "git add -A; git commit -qm work; git commit -qam work", "b.py", "uX HH"},
		"a fix that is not staged":  {"sleep 0.02; grep -q fixed b.py || { sed -i.x s/ai_2/fixed/ b.py; rm b.py.x; }", "git add -A; git commit -qm work; git commit -qam fixes", "b.py", "Xu HH"},
		"a save after a refusal":    {"! grep -q mine_3 a.py", "git commit -qam work; sleep 0.05; sed -i.x s/mine_3/own/ a.py; git commit -qam work", "a.py", "uuuu HH"},
		"a hook that changes none":  {touch, "git add a.py && git commit -qm work", "a.py", "uuuu HH"},
		"a hook that only restyles": {"sed -i.x 's/ = /=/' a.py; rm a.py.x; git add a.py", "git commit -qam work", "a.py", "uuuu HH"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, true)
			require.NoError(t, os.WriteFile(w.Path(".git/hooks/pre-commit"), []byte("#!/bin/sh\n"+c.hook+"\n"), 0o700))
			w.agentWrites("b.py", code("ai", 1, 2))
			w.append("b.py", code("mine", 1, 2))
			w.append("a.py", code("mine", 3, 4))
			w.Sh(c.commit)
			w.expect(c.file, c.want)
		})
	}
}

func TestAPersonCopiesWhatAnAgentWroteOutOfSight(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ original, command, want string }{
		"an ignored file":             {"out/b.py", "cp out/b.py b.py", "XXXXXXXX H"},
		"a part of an ignored file":   {"out/b.py", "head -n 3 out/b.py > b.py", "HHH H"},
		"a file outside the checkout": {"../draft.py", "cp ../draft.py b.py", "uuuuuuuu H"},
		"a part of a file outside":    {"../draft.py", "head -n 3 ../draft.py > b.py", "HHH H"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, true)
			w.Write(".gitignore", "out/\n")
			w.agentWrites(c.original, code("ai", 1, 8))
			w.Sh(c.command)
			w.append("b.py", code("mine", 1, 1))
			w.Commit("copy")
			w.expect("b.py", c.want)
		})
	}
}

func TestProgramsThatGitRuns(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"git stamp", "git rebase -q --exec 'seq 2 > b.py' HEAD~", "git rebase -q -x 'seq 2 > b.py' HEAD~"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, true)
			w.Git("config", "alias.stamp", "!seq 2 > b.py")
			w.append("a.py", code("mine", 1, 2))
			w.Commit("mine")
			w.agentRuns(command)
			w.Commit("stamped")
			w.expect("a.py", "uuuu HH")
			w.expect("b.py", "uu")
		})
	}
}
