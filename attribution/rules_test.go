package attribution_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
)

const advanceMain = "git checkout -q main && { echo 'top = 0'; cat a.py; } > new && mv new a.py && git commit -qam top && git checkout -q feature"

// TestOwnership plays each story with the git hooks on and off, since the answer must not depend on them.
func TestOwnership(t *testing.T) {
	t.Parallel()
	stories := map[string]func(w world){
		"person replaces every line": func(w world) {
			w.agentWrites("b.go", "func a() {\n\tone()\n}\n\nfunc b() {\n\ttwo()\n}\n")
			w.Write("b.go", "func c() {\n\tthree()\n}\n\nfunc d() {\n\tfour()\n}\n")
			w.Commit("all")
			w.expect("b.go", "HHHHHHH")
		},
		"copy of an agent's lines": func(w world) {
			w.agentWrites("b.py", code("ai", 1, 4))
			w.Write("c.py", code("ai", 1, 4))
			w.Commit("both")
			w.append("b.py", code("ai", 1, 4))
			w.Commit("twice")
			w.expect("b.py", "XXXX HHHH")
			w.expect("c.py", "HHHH")
		},
		"same line on another branch": func(w world) {
			w.mixed()
			w.Git("checkout", "-q", "main")
			w.append("a.py", code("ai", 1, 1)+code("other", 1, 2))
			w.Commit("alike")
			w.expect("a.py", "uuuu HHH")
		},
		"same import on another branch": func(w world) {
			w.agentWrites("a.py", "import os\n"+w.Read("a.py"))
			w.mixed()
			w.Git("checkout", "-q", "main")
			w.Write("a.py", "import os\n"+w.Read("a.py"))
			w.Commit("alike")
			w.expect("a.py", "u uuuu")
		},
		"agent pops a stash into a renamed file": func(w world) {
			w.append("a.py", code("mine", 1, 2))
			w.Sh("git stash -q && git mv a.py b.py && git commit -qm rename")
			w.agentRuns("git stash pop -q && sed s/base_1/own/ b.py > ../new && mv ../new b.py")
			w.Commit("both")
			w.expect("b.py", "X uuu HH")
		},
		"agent rebases onto a rename": func(w world) {
			w.mixed()
			w.Sh("git checkout -q main && git mv a.py b.py && echo 'theirs = 1' >> b.py && git commit -qam rename && git checkout -q feature")
			w.as("Y").agentRuns("git rebase main; sed '/^[<=>]/d' b.py > ../new && mv ../new b.py && git add -A && GIT_EDITOR=true git rebase --continue")
			w.expect("b.py", "uuuu H XXX HH")
		},
		"layout in later commits": func(w world) {
			w.agentWrites("b.ts", "class A {}\ncall(first, second)\n")
			w.append("b.ts", "x=1\n")
			w.Commit("one")
			w.Write("b.ts", "class A {\r\n}\r\ncall(\r\n\tfirst,\r\n\tsecond,\r\n)\r\nx=1\r\n")
			w.Commit("split")
			w.expect("b.ts", "XX XXXX H")
			w.as("Y").agentWrites("b.ts", "class A {}\ncall(first, second)\nx = 1\n")
			w.Commit("join")
			w.expect("b.ts", "XXH")
		},
		"person moves and renames uncommitted lines": func(w world) {
			w.agentAppends("a.py", code("ai", 1, 3))
			w.agentWrites("one.py", "single = 1\n")
			w.Sh("git checkout -q a.py && mv one.py two.py")
			w.Write("b.py", code("mine", 1, 1)+code("ai", 1, 3))
			w.Commit("moved")
			w.expect("b.py", "HXXX")
			w.expect("two.py", "X")
		},
		"agent moves a person's lines in two calls": func(w world) {
			w.append("a.py", code("cut", 1, 3)+code("pasted", 1, 3))
			w.agentEdits("a.py", code("cut", 1, 3), "")
			w.agentWrites("b.py", code("cut", 1, 3)+code("pasted", 1, 3)+"own = 1\n")
			w.agentEdits("a.py", code("pasted", 1, 3), "")
			w.Commit("moved")
			w.expect("b.py", "HHH HHH X")
		},
		"agent moves committed and uncommitted lines as one block": func(w world) {
			w.agentAppends("a.py", code("old", 1, 1))
			w.Commit("one")
			w.append("a.py", code("mine", 1, 2))
			w.as("Y").agentEdits("a.py", code("old", 1, 1)+code("mine", 1, 2), "")
			w.as("Y").agentWrites("b.py", code("old", 1, 1)+code("mine", 1, 2))
			w.Commit("moved")
			w.expect("b.py", "XHH")
		},
		"mixed block moves on from a commit": func(w world) {
			w.agentAppends("a.py", code("old", 1, 3))
			w.Commit("one")
			w.as("Y").agentEdits("a.py", code("old", 1, 3), "")
			w.as("Y").agentWrites("b.py", code("old", 1, 3))
			w.Commit("two")
			w.append("b.py", code("mine", 1, 2))
			w.as("Y").agentEdits("b.py", code("old", 3, 3)+code("mine", 1, 2), "")
			w.as("Y").agentWrites("c.py", code("old", 3, 3)+code("mine", 1, 2))
			w.Commit("three")
			w.expect("c.py", "XHH")
		},
		"later call replaces a part of a moved block": func(w world) {
			w.agentAppends("a.py", code("old", 1, 1))
			w.Commit("one")
			require.NoError(w.T, attribution.RecordMissed(w.T.Context(), w.ws()))
			w.append("a.py", code("mine", 1, 2))
			w.agentWrites("b.py", code("b", 1, 1))
			w.agentAppends("a.py", code("seen", 1, 1))
			w.replace("a.py", code("old", 1, 1)+code("mine", 1, 2), "")
			w.append("b.py", code("old", 1, 1)+code("mine", 1, 2))
			w.Commit("moved")
			time.Sleep(time.Second) // Git's clock counts in seconds.
			w.as("Y").agentEdits("b.py", code("old", 1, 1), "")
			w.expect("b.py", "X XHH")
		},
		"rename with little left": func(w world) {
			w.agentWrites("b.py", code("agent", 1, 9))
			w.Commit("one")
			w.Git("rm", "-q", "b.py")
			w.Write("c.py", code("agent", 1, 2)+code("mine", 1, 6))
			w.Commit("two")
			w.expect("c.py", "XX HHHHHH")
		},
		"autosquash": func(w world) {
			w.mixed()
			w.as("Y").agentAppends("a.py", code("fix", 1, 2))
			w.Sh("git commit -qa --fixup HEAD && " + advanceMain + " && git rebase -qi --autosquash main")
			w.expect("a.py", "H uuuu XXX HH YY")
		},
		"revert brings lines back": func(w world) {
			w.mixed()
			w.Write("a.py", code("base", 1, 3))
			w.Commit("drop")
			w.Git("revert", "--no-edit", "HEAD")
			w.expect("a.py", "uuuu XXX HH")
		},
		"stash under later calls": func(w world) {
			w.agentAppends("a.py", code("ai", 1, 1))
			w.Git("stash", "-q")
			w.as("Y").agentWrites("a.py", "first = 1\n"+w.Read("a.py"))
			w.Sh("git commit -qam first && git stash pop -q && git commit -qam second")
			w.expect("a.py", "Y uuuu X")
		},
		"agent resolves a conflict": func(w world) {
			w.mixed()
			w.Git("checkout", "-q", "main")
			w.append("a.py", "theirs = 1\n")
			w.Sh("git commit -qam theirs; git merge feature || true")
			w.as("Y").agentWrites("a.py", code("base", 1, 4)+code("ai", 1, 3)+"glue = 1\ntheirs = 1\n")
			w.Commit("merge")
			w.expect("a.py", "uuuu XXX Y H")
		},
		"work of a clone that did not record": func(w world) {
			mate := w.mate()
			for _, name := range []string{"picked", "squashed"} {
				mate.Git("checkout", "-qb", name, "origin/main")
				mate.Write(name, code(name, 1, 2))
				mate.Commit(name)
			}
			w.Git("fetch", "-q", mate.Root, "picked:picked", "squashed:squashed")
			w.Sh("git commit -q --allow-empty -m apart && git cherry-pick picked")
			w.agentRuns("git merge -q --squash squashed && echo 'note = 1' >> squashed")
			w.Commit("squash")
			w.expect("picked", "uu")
			w.expect("squashed", "uuX")
		},
		"reset and split": func(w world) {
			w.agentWrites("b.py", code("ai", 1, 1))
			w.mixed()
			w.Sh("git reset -q HEAD~ && git commit -qam first")
			w.Commit("second")
			w.expect("a.py", "uuuu XXX HH")
			w.expect("b.py", "X")
		},
		"reset, another commit, and an edit": func(w world) {
			w.agentAppends("a.py", code("ai", 1, 1))
			w.append("a.py", code("mine", 1, 2))
			w.Sh("git commit -qam undone && git reset -q HEAD~ && git commit -q --allow-empty -m between")
			w.replace("a.py", code("mine", 1, 1), "other = 1\n")
			w.Commit("again")
			w.expect("a.py", "uuuu X HH")
		},
		"reset, another commit, and a move": func(w world) {
			w.agentAppends("a.py", code("ai", 1, 3))
			w.Sh("git commit -qam undone && git reset -q HEAD~ && git commit -q --allow-empty -m between && git checkout -q a.py")
			w.Write("b.py", code("mine", 1, 2)+code("ai", 1, 3))
			w.Commit("moved")
			w.expect("b.py", "HH XXX")
		},
		"reset, and a person removes an equal brace": func(w world) {
			w.Write("b.go", "one()\n}\n"+code("mine", 1, 3))
			w.Commit("mine")
			w.agentAppends("b.go", "two()\n}\nthree()\n")
			w.Sh("git commit -qam undone && git reset -q HEAD~")
			w.replace("b.go", "one()\n}\n", "one()\n")
			w.Commit("again")
			w.expect("b.go", "HHHH XXX")
		},
		"one call removes a brace and another writes one": func(w world) {
			w.Write("b.go", "one()\n}\nlast()\n")
			w.Commit("mine")
			w.agentEdits("b.go", "one()\n}\n", "")
			w.as("Y").agentEdits("b.go", "last()\n", "two()\n}\nthree()\n}\nlast()\n")
			w.Commit("again")
			w.expect("b.go", "YYYY H")
		},
		"a later call writes an equal blank": func(w world) {
			w.append("a.py", "\n")
			w.Commit("blank")
			w.replace("a.py", "\n\n", "\nmine = 1\n")
			w.agentAppends("a.py", "one = 1\n\ntwo = 2\n")
			w.expect("a.py", "uuuu H")
			w.Commit("later")
			w.expect("a.py", "uuuu H XXX")
		},
		"linked worktree": func(w world) {
			w.Git("worktree", "add", "-q", "../linked")
			linked := w.at("../linked")
			linked.mixed()
			linked.expect("a.py", "uuuu XXX HH")
		},
		"odd names and bytes": func(w world) {
			for _, name := range []string{"文档/é x.txt", "\"q\"\n*"} {
				w.agentWrites(name, "caf\xe9 = 1\nno_line_end = 2")
				w.Commit("odd")
				w.expect(name, "XX")
			}
		},
	}
	for name, story := range stories {
		for _, hooks := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s/hooks=%t", name, hooks), func(t *testing.T) {
				t.Parallel()
				story(newWorld(t, hooks))
			})
		}
	}
}

func TestLayoutsOfRepositories(t *testing.T) {
	t.Parallel()
	for _, setup := range []string{"git update-index --split-index", "git sparse-checkout set --sparse-index lib", "git config core.autocrlf true"} {
		t.Run(setup, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, true, "--object-format=sha256")
			w.Sh(setup)
			w.mixed()
			w.expect("a.py", "uuuu XXX HH")
			w.Git("fsck", "--strict")
		})
	}
}
