package capture

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/agent"
)

// script hides a command from the parser.
func script(command string) string { return `$(echo sh) -c '` + command + `'` }

func TestShellCommands(t *testing.T) {
	t.Parallel()
	const many = "mkdir d; for i in $(seq 101); do : > d/$i; done; echo d/ > .gitignore"
	for name, c := range map[string]struct {
		before, command, meanwhile string
		want                       []string
	}{
		"read only":     {"", "cat a | wc -l", "echo mine >> a", nil},
		"named only":    {"echo mine >> a", "sed -i.x s/2/x/ a; rm a.x", "echo mine > b", []string{"traced a: 1 2 3 mine -> 1 x 3 mine"}},
		"literal":       {"", "echo x >> a", "echo mine >> a", []string{"input a: 1 2 3 -> 1 2 3 mine x"}},
		"through temp":  {"", "sed s/2/x/ a > ../t && mv ../t a", "", []string{"traced a: 1 2 3 -> 1 x 3"}},
		"own temp":      {"echo old > ../t", "echo x > ../t && cat ../t >> a", "", []string{"traced a: 1 2 3 -> 1 2 3 x"}},
		"filtered copy": {"", "sed s/2/x/ a > b", "", []string{"traced b<a: 1 2 3 -> 1 x 3"}},
		"joined files":  {"echo mine > b", "cat a b > c; cat b >> a", "", []string{"traced c<a: 1 2 3 -> 1 2 3 mine", "traced a: 1 2 3 -> 1 2 3 mine"}},
		"from outside":  {"echo theirs > ../t", "cp ../t b", "", []string{"traced b: () -> theirs"}},
		"from git":      {"", "git show HEAD:a > b", "", []string{"none b: () -> 1 2 3"}},
		"move and edit": {"", "mkdir d && mv a d && echo x >> d/a", "", []string{"none a: 1 2 3 -> ()", "input d/a<a: 1 2 3 -> 1 2 3 x"}},
		"folders":       {"mkdir d; echo mine > d/f", "cp -R d e; rm -r d", "", []string{"none e/f<d/f: mine -> mine", "all d/f: mine -> ()"}},
		"large folder":  {many, "rm -r d", "echo mine > b", []string{"none b: () -> mine"}},
		"glob removal":  {"", "rm a*", "", []string{"all a: 1 2 3 -> ()"}},
		"glob copy":     {"", "mkdir d; cp a* d", "", []string{"none d/a<a: 1 2 3 -> 1 2 3"}},

		"opaque":        {"echo mine >> a; echo mine > c", script("echo x >> a; echo y > b"), "", []string{"traced a: 1 2 3 mine -> 1 2 3 mine x", "traced b: () -> y"}},
		"opaque move":   {"echo mine > c", script("mv c d; cp a b"), "", []string{"none b<a: 1 2 3 -> 1 2 3", "none c: mine -> ()", "none d<c: mine -> mine"}},
		"opaque commit": {"", script("echo x >> a; git commit -qam x; echo y >> a"), "", []string{"traced a: 1 2 3 -> 1 2 3 x y"}},
		"opaque amend":  {"", script("echo x > b; git add b; git commit -q --amend -m x"), "", []string{"traced b: () -> x"}},
		"opaque undo":   {"echo mine > a", script("git checkout -q a"), "", []string{"none a: mine -> 1 2 3"}},
		"opaque switch": {"git checkout -qb o; echo theirs > b; git add b; git commit -qm o; git checkout -q main", script("git merge -q o"), "", nil},
		"unignored":     {"echo b > .git/info/exclude; echo mine > b; touch -t 202001010000 b", script(": > .git/info/exclude"), "", []string{"traced b: () -> mine"}},
		"nested":        {"git init -q .claude/worktrees/w", script("echo x > .claude/worktrees/w/f"), "", nil},
		"index locked":  {": > .git/index.lock", script("echo x > b"), "", []string{"traced b: () -> x"}},
		"no commit yet": {"git checkout -q --orphan new", script("echo x >> a; git commit -qam x"), "", []string{"traced a: 1 2 3 -> 1 2 3 x"}},
		"test run":      {"echo true > test.sh", "echo x > b && sh test.sh", "echo mine >> a", []string{"traced b: () -> x", "traced a: 1 2 3 -> 1 2 3 mine"}},
		"git alone":     {"echo mine >> a; git stash -q", "git stash pop", "", nil},
		"their patch":   {"echo theirs >> a; git diff > ../p; git checkout -q a", "git apply ../p", "", []string{"traced a: 1 2 3 -> 1 2 3 theirs"}},
		"own patch":     {"", "git apply <<E\n--- /dev/null\n+++ b/b\n@@ -0,0 +1 @@\n+x\nE", "", []string{"traced b: () -> x"}},
		"discard":       {"echo mine >> a; echo mine > b", "git checkout -q a; git clean -qf b", "", []string{"none a: 1 2 3 mine -> 1 2 3", "none b: mine -> ()"}},
		"variable":      {"", "F=b; echo x > $F", "echo mine >> a", []string{"input b: () -> x"}},
		"stray log":     {"seq 99999 > log", script("true"), "echo more >> log", []string{"doubt log: (unread) -> (unread)"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			s.Sh(c.before)
			call := s.begin(shellCall(c.command))
			s.Sh(c.meanwhile + "\n" + c.command)
			s.end(call)
			s.expect(c.want...)
			assert.Empty(t, s.stateFiles())
		})
	}
}

func TestWhatGitBringsInIsNamed(t *testing.T) {
	t.Parallel()
	for command, source := range map[string]string{
		"git stash apply -q && echo x >> a":                                "stash",
		"git checkout -q side && sed -i.x s/1/x/ a":                        "side",
		"git cherry-pick -n side && echo x >> a && git commit -qam x":      "side",
		script("git stash pop -q"):                                         "stash",
		script("git merge -q --squash side"):                               "side",
		script("git merge -q --no-ff --no-edit side; echo x >> a"):         "side",
		script("echo x > b; git add b; git commit -qm x; git rebase side"): "side",
	} {
		t.Run(command, func(t *testing.T) {
			s := newSession(t, "--object-format=sha256")
			s.Sh("git checkout -qb side; echo theirs >> a; git commit -qam side; git checkout -q main; echo mine >> a; git stash -q")
			base, want := s.Git("rev-parse", "HEAD"), s.Git("rev-parse", source)
			s.run(command)
			facts := s.facts(s.home)
			require.Len(t, facts, 1)
			assert.Contains(t, facts[0].Brought, want)
			if head := s.Git("rev-parse", "HEAD"); head != base && head != want {
				assert.NotContains(t, facts[0].Brought, head, "the call made that commit")
			}
		})
	}
}

func TestOnlyASaveLongBeforeTheCommandBeganIsThePersons(t *testing.T) {
	t.Parallel()
	for skew, want := range map[time.Duration]string{0: "only-traced", time.Hour: "traced"} {
		t.Run(want, func(t *testing.T) {
			s := newSession(t)
			s.recorder.Now = func() time.Time { return time.Now().Add(-time.Minute) }
			call := s.begin(shellCall("./gen"))
			require.NoError(t, os.Chtimes(s.stateFiles()[0], time.Time{}, s.recorder.Now().Add(-skew)))
			s.Sh("echo mine >> a; echo late > b; echo skewed > c")
			end := time.Now()
			for name, ago := range map[string]time.Duration{"a": 40 * time.Second, "b": 8 * time.Second, "c": time.Hour} {
				require.NoError(t, os.Chtimes(s.Path(name), end, end.Add(-ago)))
			}
			s.recorder.Now = func() time.Time { return end }
			call.Duration = 5 * time.Second
			s.end(call)
			s.expect(want+" a: 1 2 3 -> 1 2 3 mine", "traced b: () -> late", "traced c: () -> skewed")
		})
	}
}

func TestAnotherCallsChangeIsNotClaimedAgain(t *testing.T) {
	s := newSession(t)
	call := s.begin(shellCall("./gen"))
	s.other().write("a", "theirs\n")
	s.other().write("b", "theirs\n")
	s.Sh("echo x >> b")
	s.end(call)
	s.expect("all a: 1 2 3 -> theirs by s2", "all b: () -> theirs by s2", "traced b: theirs -> theirs x")
}

func TestFileCallTakesItsLinesBackFromAComparison(t *testing.T) {
	s := newSession(t)
	tests, edit := s.begin(shellCall("make test")), s.begin(fileCall(s.replacing("a", "1", "x")))
	s.Write("a", "x\n2\n3\n")
	s.end(tests)
	s.end(edit)
	s.expect("traced a: 1 2 3 -> x 2 3", "all a: 1 2 3 -> x 2 3")
}

func TestSourcesOfACall(t *testing.T) {
	s := newSession(t)
	s.write("../draft", "outside\n")
	s.run("echo more > ../other")
	s.Write("Makefile", "gen:\n\t@npm run gen\n")
	s.Write("package.json", `{"name": "app", "scripts": {"gen": "sh tools/gen.sh data.txt", "other": "sh other.sh"}}`)
	s.Write("tools/gen.sh", "python3 gen.py\n")
	s.Write("gen.py", "print(1)\n")
	s.Write("other.sh", "never\n")
	s.Write("data.txt", "a person's\n")
	call := s.begin(shellCall("make gen"))
	s.Write("b", "x\n")
	s.end(call)
	var got []string
	for _, source := range s.facts(s.home)[0].Sources {
		got = append(got, string(source.Kind)+" "+source.Path+strings.TrimSpace((&site{s.home}).load(source.Content).text))
	}
	assert.Equal(t, []string{
		"script make gen", "script gen:\n\t@npm run gen", "script sh tools/gen.sh data.txt", "script python3 gen.py", "script print(1)",
		"draft outside", "draft more", "draft data.txt",
	}, got)
}

func TestOtherToolsMayWriteAnything(t *testing.T) {
	s := newSession(t)
	for name, call := range map[string]agent.Call{
		"b": {Kind: agent.ShellCall, Tool: "PowerShell", Command: "ls"},
		"c": {Tool: "mcp", MayWrite: true, Input: []string{"x"}},
		"d": {Tool: "harmless"},
	} {
		call = s.begin(call)
		s.Write(name, "x\n")
		s.end(call)
	}
	assert.ElementsMatch(t, []string{"traced b: () -> x", "traced c: () -> x"}, s.changes(s.home))
}

func TestALargeUntrackedFolderIsReadLast(t *testing.T) {
	s := newSession(t)
	for i := range maxSavedFiles {
		s.Write(fmt.Sprintf("d/%04d", i), "")
	}
	s.Write("z", "mine\n")
	s.Sh("touch -t 202001010000 d/*")
	s.run(script("echo x >> z; echo x >> d/1999"))
	s.expect("doubt d/1999: (unread) -> x", "traced z: mine -> mine x")
}

func TestScriptThatReachesAnotherWorktree(t *testing.T) {
	s := newSession(t)
	s.Sh("git worktree add -q ../linked")
	s.Write("go.sh", "for d in $(git worktree list | cut -d' ' -f1 | tail -1); do echo x > $d/b; done\n")
	s.run("sh go.sh")
	s.expect("traced b: () -> x")
	assert.Equal(t, s.Path("../linked"), s.facts(s.home)[0].Root)
}

func TestOtherCheckouts(t *testing.T) {
	s := newSession(t)
	s.Sh("git init -q ../foreign; git worktree add -q ../linked")
	untouched := s.Sh("find ../foreign/.git")
	assert.Empty(t, s.run("cd ../foreign && echo x > b && git -C . log --all && "+script("true")).Reached)
	assert.Empty(t, s.write("../foreign/c", "x\n").Reached)
	assert.Equal(t, untouched, s.Sh("find ../foreign/.git"))

	outcome := s.run("git clone -q . ../clone && cd ../clone && echo x >> a")
	require.Len(t, outcome.Reached, 1)
	assert.Equal(t, s.Path("../clone"), outcome.Reached[0].Root)

	call := s.begin(shellCall("cd ../clone && echo y > b"))
	s.Write("../clone/b", "y\n")
	call.Dir = s.Path("../clone/deeper/still") // An agent reports the folder that the command left it in.
	s.end(call)

	s.write("../linked/b", "z\n")
	assert.Equal(t, s.Path("../linked"), s.facts(s.home)[0].Root)
	s.expect("all b: () -> z")
	assert.Empty(t, s.stateFiles())

	s.home.Root = ""
	s.run("echo z >> ../clone/b")
	assert.Equal(t, []string{"traced a: 1 2 3 -> 1 2 3 x", "input b: () -> y", "input b: y -> y z"}, s.changes(s.open("../clone")))
}

func TestCommitsAndPushesOfAnAgentThatSkipsGitHooks(t *testing.T) {
	s := newSession(t)
	s.Sh("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main main:old; git tag v1")
	base, zero := s.Git("rev-parse", "HEAD"), strings.Repeat("0", 40)
	activity := s.run("git commit -q --allow-empty -m x; git push -qn origin main").Git
	assert.Empty(t, activity)

	s.info.SkipsGitHooks = true
	activity = s.run("git commit -q --allow-empty -m y && git push -q origin main main:new :old v1").Git
	head := s.Git("rev-parse", "HEAD")
	assert.Equal(t, []GitActivity{{Workspace: s.home, Commits: []string{head}, Pushes: []Push{{
		Remote: "origin",
		Updates: fmt.Sprintf("refs/heads/main %[1]s refs/heads/main %[2]s\n%[1]s %[1]s refs/heads/new %[3]s\n"+
			"(delete) %[3]s refs/heads/old %[2]s\nrefs/tags/v1 %[2]s refs/tags/v1 %[3]s\n", head, base, zero),
	}}}}, activity)

	activity = s.run("git init -q --bare ../mirror; git push -q ../mirror HEAD:direct").Git
	assert.Equal(t, []Push{{"../mirror", fmt.Sprintf("HEAD %s refs/heads/direct %s\n", head, zero)}}, activity[0].Pushes)
	assert.Empty(t, s.run(script("git fetch -q")).Git, "a fetch is no push")
	assert.Len(t, s.run(script("git push -q origin main:third")).Git[0].Pushes, 1)
}
