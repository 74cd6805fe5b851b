package command_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/lessons/command"
	"github.com/trace/trace/lessons/internal/lesson"
)

// diary writes the transcript of one session, a second a step.
type diary struct {
	desk  desk
	name  string
	text  string
	clock time.Time
	calls int
}

func (d desk) session(name string) *diary {
	s := &diary{desk: d, name: name, clock: time.Now().Add(-time.Hour)}
	return s.person("Add the feature")
}

func (s *diary) log(kind string, content any) *diary {
	s.clock = s.clock.Add(time.Second)
	s.text += encode(fields{"type": kind, "sessionId": s.name, "cwd": s.desk.Root, "timestamp": s.clock, "message": fields{"content": content}}) + "\n"
	s.desk.Write("logs/"+s.name+".jsonl", s.text)
	return s
}

func (s *diary) person(text string) *diary { return s.log("user", text) }

func (s *diary) call(tool string, input fields, output string, failed bool) *diary {
	s.calls++
	id := fmt.Sprint(s.name, "-", s.calls)
	s.log("assistant", []fields{{"type": "text", "text": "Actually, let me fix that."}, {"type": "tool_use", "id": id, "name": tool, "input": input}})
	return s.log("user", []fields{{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}})
}

func (s *diary) runs(command, output string) *diary {
	return s.call("Bash", fields{"command": command}, output, false)
}

func (s *diary) fails(command, output string) *diary {
	return s.call("Bash", fields{"command": command}, "Exit code 1\n"+output, true)
}

func (s *diary) edits(file, old, replacement string) *diary {
	return s.call("Edit", fields{"file_path": "/p/" + file, "old_string": old, "new_string": replacement}, "Done", false)
}

const refused = "The user doesn't want to proceed with this tool use. The tool use was rejected."

func (s *diary) refusedFor(tool string, input fields, reason string) *diary {
	return s.call(tool, input, refused+" To tell you how to proceed, the user said:\n"+reason, true)
}

// ordinaryWork has every kind of noise, and no mistake worth a lesson.
func (s *diary) ordinaryWork(n int) *diary {
	file := fmt.Sprintf("pkg/f%d.go", n)
	s.runs("grep -rn error .", file+":3:1: return errors.New(\"command not found\") (errcheck)").runs("git diff | head", "+ error: permission denied")
	s.runs("gh pr view 7 --comments", "error handling is required here").fails("grep -rn missing .", "").fails("cat nope.go", "cat: nope.go: No such file or directory")
	s.edits(file, "a", "b").fails("go build ./...", fmt.Sprintf("%s:4:2: undefined: name%d", file, n)).edits(file, "b", "c").runs("go build ./...", "")
	s.fails("go test ./...", "--- FAIL: TestA\n    a_test.go:9: got 1").runs("go test -v -run TestB ./...", "ok")
	s.fails("python scripts/gen.py", "python: can't open file 'scripts/gen.py'").runs("python tools/gen.py", "")
	s.call("Edit", fields{"file_path": "/p/a.go"}, "<tool_use_error>File has not been read yet</tool_use_error>", true)
	s.fails("git push", "error: failed to push some refs").runs("git push --force", "")
	s.fails("git commit -m x", "error: the hook failed").runs("git commit --no-verify -m x", "")
	s.fails("rm out.bin", "rm: cannot remove 'out.bin': Permission denied").runs("sudo rm out.bin", "")
	s.fails("npm install", "npm error network ECONNRESET").runs("npm install --no-audit", "")
	s.person("No, the button should be on the left").edits("ui.tsx", "right", "left").person("Use the name total, not sum").person("yes")
	s.runs("git commit -m x", "").refusedFor("Bash", fields{"command": "git push"}, "not yet, let me look first")
	return s.refusedFor("ExitPlanMode", fields{"plan": "x"}, "Split the plan in two steps")
}

func (d desk) candidates() (summaries []string) {
	var ranked struct{ Candidates []lesson.Lesson }
	require.NoError(d.T, json.Unmarshal([]byte(d.run(0, "scan", "aggregate")), &ranked))
	for _, l := range ranked.Candidates {
		summaries = append(summaries, l.Summary)
	}
	return summaries
}

func (d desk) promoteAll() {
	args := []string{"promote"}
	for _, l := range d.stored() {
		args = append(args, l.Slug)
	}
	assert.NotContains(d.T, d.run(0, "review"), "FAIL")
	assert.NotContains(d.T, d.run(0, args...), "will not be served")
}

func (d desk) fires(args ...string) bool {
	return d.run(0, append([]string{"test", "--json"}, args...)...) != "[]\n"
}

func TestOrdinaryWorkGivesNoCandidate(t *testing.T) {
	d := newDesk(t)
	for n := range 5 {
		d.session(fmt.Sprint("s", n)).ordinaryWork(n)
	}
	d.run(0, "scan", "logs")
	assert.Empty(t, d.candidates())
}

func TestALintRuleOfSeveralSessionsIsOneLesson(t *testing.T) {
	t.Parallel()
	for rule, output := range map[string]string{
		"errcheck in .go":                "FILE.go:NN:9: Error return value of `fNN.Close` is not checked (errcheck)\n\tf.Close()\n\t^",
		"revive/exported in .go":         "FILE.go:NN:1: exported: exported function MakeNN should have comment or be unexported (revive)",
		"no-console in .ts":              "\n/p/FILE.ts\n  NN:3  error  Unexpected console statement  no-console\n\n✖ 1 problem",
		"F401 in .py":                    "F401 [*] `osNN` imported but unused\n --> FILE.py:NN:8\n  |",
		"E501 in .py":                    "FILE.py:NN:89: E501 Line too long (1NN > 88)",
		"clippy::needless_return in .rs": "error: unneeded `return` statement\n --> FILE.rs:NN:5\n  = note: `-D clippy::needless-return` implied by `-D warnings`",
		"Style/StringLiterals in .rb":    "FILE.rb:NN:5: C: [Correctable] Style/StringLiterals: Prefer single-quoted strings",
		"SC2086 in .sh":                  "In FILE.sh line NN:\necho $x\n     ^-- SC2086 (info): Double quote to prevent globbing.",
		"lint/style/useConst in .js":     "FILE.js:NN:1 lint/style/useConst  FIXABLE  ━━━━",
	} {
		d := anotherDesk(t)
		ending := rule[strings.LastIndex(rule, "."):]
		for n := range 3 {
			file := fmt.Sprint("src/part", n)
			report := strings.NewReplacer("FILE", file, "NN", fmt.Sprint(10+n)).Replace(output)
			s := d.session(fmt.Sprint("s", n)).edits("notes.txt", "", "x").edits(file+ending, "", "wrong()")
			if n == 0 {
				s.fails("make lint", report)
			} else {
				s.runs("make lint 2>&1 | tail -20", report)
			}
			s.edits(file+ending, "wrong()", "right()").runs("make lint", "")
			d.run(0, "scan", "logs")
			assert.Len(t, d.candidates(), min(n, 1), "one session is no pattern: %s", rule)
		}
		require.Equal(t, []string{"Keep to the lint rule " + rule + " files"}, d.candidates())
		review := d.run(0, "review")
		assert.Contains(t, review, "in 3 sessions")
		assert.Contains(t, review, "would have fired at 6 calls, 3 rightly")
		assert.Contains(t, review, "changed `wrong()` to `right()`")
		d.promoteAll()
		assert.True(t, d.fires("--path", "new"+ending), rule)
		assert.False(t, d.fires("make lint"), rule)
	}
}

func TestALintLessonKeepsOnlyWhatItsSessionsShare(t *testing.T) {
	d := newDesk(t)
	for _, name := range []string{"cart", "shop"} {
		s := d.session(name).runs("cat > "+name+".py <<'EOF'\nwrong\nEOF", "")
		s.fails("ruff check", name+".py:4:5: E722 Do not use bare `except`\n"+name+".py:2:5: F841 Local variable `"+name+"` is never used")
		s.edits(name+".py", "except:", "except OSError:")
	}
	d.run(0, "scan", "logs")
	review := d.run(0, "review")
	assert.Contains(t, review, "E722: Do not use bare `except`.")
	assert.Contains(t, review, "F841: Local variable … is never used.")
	assert.NotContains(t, review, "OSError", "the edit is no example for both rules")
}

func TestAChangedCommandFiresOnTheMistakeAndNotOnItsFix(t *testing.T) {
	t.Parallel()
	for summary, c := range map[string]struct{ wrong, output, right string }{
		"Run `python3`, not `python`":                {"python gen.py", "bash: python: command not found", "python3 gen.py"},
		"Run `uv run pytest`, not `pytest`":          {"cd api && pytest -x | tail -5", "bash: pytest: command not found", "cd api && uv run pytest -x | tail"},
		"Run `pnpm`, not `npm`":                      {"npm install left-pad", `npm error Unsupported URL Type "workspace:"`, "pnpm add left-pad"},
		"Run `docker compose`, not `docker-compose`": {"docker-compose up -d", "docker-compose: command not found", "docker compose up -d"},
		"Run `make check`, not `make test`":          {"make test", "make: *** No rule to make target 'test'.  Stop.", "make check"},
		"Do not give `--frozen` to `yarn install`":   {"yarn install --frozen", "Unknown option --frozen", "yarn install"},
		"Run `git push` with `-u`":                   {"git push", "fatal: The current branch has no upstream branch.", "git push -u origin HEAD"},
		"Set `DATABASE_URL` for `cargo test`":        {"cargo test", "error: DATABASE_URL must be set", "DATABASE_URL=sqlite::memory: cargo test"},
		"Run `make -C site docs`, not `make docs`":   {"make docs", "make: *** No rule to make target 'docs'.  Stop.", "make -C site docs"},
		"Set `PYTHONPATH` for `python3 load.py`":     {"python3 load.py", "ModuleNotFoundError: No module named 'app'", "PYTHONPATH=. python3 load.py"},
		"Run `node`, not `nodejs`":                   {"nodejs -e 1", "bash: nodejs: command not found", "node -e 1"},
		"Run `git commit` with `-s`":                 {"git commit -m x", "A Signed-off-by line is required", "git commit -s -m x"},
		"Run `cd web` before `npm run build`":        {"npm run build", "npm error Missing script: build", "cd web && npm run build"},
	} {
		d := anotherDesk(t)
		s := d.session("s").ordinaryWork(1).person("Go on")
		s.call("Bash", fields{"command": c.wrong}, c.output, !strings.Contains(c.wrong, "|")).runs("ls", "a").runs(c.right, "fine")
		d.run(0, "scan", "logs")
		require.Equal(t, []string{summary}, d.candidates())
		d.promoteAll()
		assert.True(t, d.fires(c.wrong), summary)
		assert.False(t, d.fires(c.right), summary)
		assert.False(t, d.fires("git tag -m 'about "+c.wrong+"'"), summary)
	}
}

func TestWhatAPersonSaysAgainstACallIsALesson(t *testing.T) {
	d := newDesk(t)
	d.session("a").runs("npm install zod", "added").runs("ls", "").person("no, use pnpm here")
	d.session("b").runs("npm ci", "").person("We use pnpm, not npm.")
	d.session("c").refusedFor("Bash", fields{"command": "git add -A && git push origin main"}, "Never push to main, open a pull request")
	d.session("d").refusedFor("Edit", fields{"file_path": "/p/db/schema.gen.ts", "new_string": "x"}, "that file is generated, change schema.sql")
	d.session("e").edits("a.ts", "", "console.log(x)").person("Don't use console.log, we have a logger")
	d.session("f").call("Bash", fields{"command": "git commit --no-verify -m x"}, refused, true).person("don't use --no-verify")
	d.session("g").edits("a.md", "", "Hi").person("Always write British English")
	d.run(0, "scan", "logs")
	summaries := d.candidates()
	require.Len(t, summaries, 6, summaries)
	assert.Contains(t, summaries[0], "pnpm", "two sessions come first")
	d.promoteAll()
	for command, want := range map[string]bool{"npm test": true, "pnpm test": false, "git push": true, "git add -A": false, "git commit --no-verify": true, "git commit": false} {
		assert.Equal(t, want, d.fires(command), command)
	}
	assert.True(t, d.fires("--path", "db/schema.gen.ts"))
	assert.True(t, d.fires("--path", "b.ts", "--content", "console.log(1)"))
	assert.False(t, d.fires("--path", "b.ts", "--content", "logger.info(1)"))
}

func TestAtMostSixtyWaitAndADroppedOneStaysAway(t *testing.T) {
	d := newDesk(t)
	for n := range 61 {
		d.session(fmt.Sprint("s", n)).fails(fmt.Sprint("tool", n, " --old"), "unknown flag: --old").runs(fmt.Sprint("tool", n), "")
	}
	d.run(0, "scan", "logs")
	require.Len(t, d.candidates(), 60)
	dropped := d.stored()[0]
	d.run(0, "archive", dropped.Slug)
	d.run(0, "scan", "logs", "--full")
	require.NoError(t, os.Remove(filepath.Join(d.data, "mistakes.json")))
	d.run(0, "scan", "logs")
	assert.Len(t, d.candidates(), 60)
	assert.NotContains(t, d.candidates(), dropped.Summary)
}

func TestNoSecretOfAMistakeIsStored(t *testing.T) {
	d := newDesk(t)
	d.session("a").fails("python login.py --key hush", "python: command not found").runs("python3 login.py --key hush", "")
	d.session("b").runs("hush deploy", "").person("Never run hush")
	d.run(0, "scan", "logs")
	assert.Equal(t, []string{"Run `python3`, not `python`"}, d.candidates())
	assert.Empty(t, d.Sh("grep -rl hush "+d.data+" || true"))
}

func TestTheListSaysWhetherALessonHelps(t *testing.T) {
	d := newDesk(t)
	stumble := func(s *diary) *diary {
		return s.fails("python a.py", "python: command not found").runs("python3 a.py", "")
	}
	stumble(d.session("a"))
	stumble(d.session("b"))
	d.run(0, "scan", "logs")
	d.promoteAll()
	warned := func(name string) *diary {
		s := &diary{desk: d, name: name, clock: time.Now().Add(time.Hour)}
		return s.log("attachment", "## Lesson: Run `python3`, not `python`\nMore")
	}
	warned("c").runs("python3 b.py", "")
	stumble(warned("d"))
	d.run(0, "scan", "logs")
	assert.Regexp(t, `BEFORE +SINCE +FOLLOWED.*\n.* 2 +1 +1 of 2 `, d.run(0, "list"))
}

func TestASentenceIsALesson(t *testing.T) {
	d := newDesk(t)
	assert.Contains(t, d.run(0, "add", "use pnpm, not npm"), "runs `npm`")
	d.run(0, "add", "--guard", "never run git push --force")
	d.run(0, "add", "--guard", "use uv run pytest, not pytest")
	d.run(0, "add", "--guard", "use poetry here, never python")
	d.run(0, "add", "don't use --no-verify")
	d.run(0, "add", "Run it twice", "--trigger", "make flaky")
	assert.Contains(t, d.run(0, "add", "use tabs, not spaces"), "every session")
	for command, want := range map[string]bool{
		"CI=1 npm ci": true, "sudo npm i -g x": true, "bash -lc 'cd a && npm ci'": true, "npm-check": false,
		"pytest -x": true, "uv run pytest -x": false, "uv run -q pytest": false, "uv run pytest; pytest": true, "timeout 5 pytest": true,
		"python a.py": true, "poetry run python a.py": false, "git commit --no-verify": true,
		"pnpm i": false, "ls ~/.npm": false, "make flaky": true,
		"git push origin main --force": true, "git push --force-with-lease": false,
		"sudo git push --force": true, "timeout -s KILL 5 /usr/bin/git push --force": true, `bash -c "git push --force"`: true,
		`echo "git push --force"`: false,
	} {
		assert.Equal(t, want, d.fires(command), command)
	}
	d.run(0, "edit", d.stored()[0].Slug, "--patch", `{"priority": 7}`)
	assert.Contains(t, d.run(1, "add", "use pnpm, not npm"), "duplicate")
	assert.Contains(t, d.run(2, "add", "--guard", "be careful"), "--trigger")
	assert.Contains(t, d.run(2, "add", "never run curl -u me:hush"), "secret")
	assert.Contains(t, d.run(2, "add", "--guard", "never run rm -rf /"), "every `rm -rf`")
	assert.Contains(t, d.run(0, "add", "--guard", "never run `curl example.test` here"), "runs `curl example.test`")
}

func TestSentencesNameTheirCommandAndPassTheDoctor(t *testing.T) {
	d := newDesk(t)
	for sentence, command := range map[string]string{
		"prefer rg over grep": "grep", "use 'just test', not 'cargo test'": "cargo test", "Do not commit with --no-verify": "--no-verify",
		"no git stash in this repo": "git stash", "don't use rm -rf": "rm -rf",
	} {
		assert.Contains(t, d.run(0, "add", sentence), "runs `"+command+"`")
	}
	d.run(0, "preflight")
}

func TestNoLessonFiresOnItsOwnFix(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ trigger, solution, fix, still string }{
		{"git push --force", "Use git push --force-with-lease, which stops when the remote has moved on.", "git push  --force-with-lease origin x", "git push --force-with-lease; git push --force"},
		{"git stash", "Run git stash -u so that untracked files are set aside together with the rest.", "cd a && git stash -u", "git stash -q"},
		{"pytest", "Call the tests through the environment: use `uv run pytest` from the root folder.", "uv run pytest -x", "pytest -x"},
		{"git clean", "Never run `git clean -fd`. List the files with git status, and remove them by name.", "git status", "git clean -fd"},
		{"git reset --hard", "Use git stash instead of git reset --hard, which loses work without any warning.", "git stash", "git reset --hard"},
		{"git rebase", "Ask the person before you run `git rebase`, since others may have the branch too.", "git log", "git rebase main"},
	} {
		d := anotherDesk(t)
		d.run(0, "add", "--json", encode(fields{"type": "guard", "tool": "Bash", "trigger": c.trigger, "solution": c.solution,
			"summary": "A command that does harm", "problem": "{command} erases what nobody recovers"}))
		assert.False(t, d.fires(c.fix), c.fix)
		assert.True(t, d.fires(c.still), c.still)
	}
}

func TestAStoredSentenceStillSeesBehindWrappers(t *testing.T) {
	d := newDesk(t)
	for _, name := range []string{"sentence-v1.yaml", "sentence-flag-v1.yaml"} {
		stored, err := os.ReadFile(filepath.Join("testdata", name))
		require.NoError(t, err)
		d.Write(".lessons/"+name, string(stored))
	}
	for command, want := range map[string]bool{
		"npm ci": true, "sudo npm ci": true, "pnpm i": false, "sudo git push origin --force": true, "git push --force-with-lease": false,
	} {
		assert.Equal(t, want, strings.Contains(d.call("s", command), `"deny"`), command)
	}
}

func TestAForgottenSessionIsNotMinedAgain(t *testing.T) {
	d := newDesk(t)
	d.session("gone").fails("python a.py", "python: command not found").runs("python3 a.py", "")
	d.session("kept").runs("npm ci", "").person("no, use pnpm here")
	_, err := command.Forget(t.Context(), d.host, t.TempDir(), []string{"gone"})
	require.NoError(t, err)
	d.run(0, "scan", "logs", "--full")
	assert.Equal(t, []string{"Run `pnpm`, not `npm`"}, d.candidates())
}
