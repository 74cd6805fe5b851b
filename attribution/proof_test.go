package attribution_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution/capture"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/workspace"
)

func (w world) fire(kind agent.EventKind, call agent.Call) {
	w.T.Helper()
	event := agent.Event{Kind: kind, Session: w.session, Home: w.Root, Cwd: w.Root, Model: "model-1", Call: call}
	_, err := capture.Recorder{}.Observe(w.T.Context(), w.ws(), agent.Info{Name: "test-agent"}, event)
	require.NoError(w.T, err)
}

// agentBegins opens a shell call that the test runs and closes itself.
func (w world) agentBegins(command string, background bool) agent.Call {
	call := agent.Call{ID: fmt.Sprint("call-", calls.Add(1)), Kind: agent.ShellCall, Command: command, Dir: w.Root, Background: background}
	w.fire(agent.BeforeTool, call)
	if background {
		w.fire(agent.AfterTool, call)
	}
	return call
}

// expectOwners commits, and compares the owners of a file with a pattern, in which a dot is any owner but a session.
func (w world) expectOwners(name, want string) {
	w.T.Helper()
	w.Sh("git add -A && git commit -q --allow-empty -m work")
	blame, err := w.open().Blame(w.T.Context(), "HEAD", name)
	require.NoError(w.T, err)
	assert.Regexp(w.T, "^"+strings.NewReplacer(" ", "", ".", "[Hu]").Replace(want)+"$", letters(blame), name)
}

func TestACommandClaimsOnlyTheModelsText(t *testing.T) {
	t.Parallel()
	const writes = `printf 'x = 1\n\ny = 2\n' > b.py`
	for name, c := range map[string]struct{ before, command, meanwhile, file, want string }{
		"a script with its text":           {"cat > gen.sh <<'E'\n" + writes + "\nE", "sh gen.sh", "", "b.py", "XXX"},
		"a script that it runs":            {"echo 'sh gen.sh' > all.sh; cat > gen.sh <<'E'\n" + writes + "\nE", "sh all.sh", "", "b.py", "XXX"},
		"a script that it makes":           {"", "cat > ../gen.sh <<'E'\n" + writes + "\nE\nsh ../gen.sh; rm ../gen.sh", "", "b.py", "XXX"},
		"a loop":                           {"", `for n in one two; do echo "def get_$n(): pass"; done > b.py`, "", "b.py", "XX"},
		"a rename in many files":           {"", "ls *.py | xargs sed -i.x s/base_2/next_2/; rm *.x", "", "a.py", "uXuu"},
		"a save in the same file":          {"", "sed -i.x s/base_2/next_2/ a.py; rm a.py.x", "echo 'mine = 1' >> a.py", "a.py", "uXuu u"},
		"a save during a linter":           {"", "(lint b.py || true)", "echo 'import os' > b.py", "b.py", "u"},
		"a save of a script's strings":     {`echo "echo 'retries = 3' > ../report" > ../check`, "sh ../check", "echo 'retries = 3' > mine.py", "mine.py", "u"},
		"a save beside a literal":          {"", "echo 'x = 1' >> a.py", "echo 'mine = 1' >> a.py", "a.py", "uuuu HX"},
		"a copy through a variable":        {"echo 'mine = 1' > ../notes", `text=$(cat ../notes); echo "$text" > b.py`, "", "b.py", "u"},
		"a script that copies":             {`echo 'mine = 1' > ../notes; echo 'cat "$1" >> a.py' > ../add`, "sh ../add ../notes", "", "a.py", "uuuu u"},
		"an archive":                       {"echo 'mine = 1' > b.py; tar cf ../t.tar b.py; rm b.py", "tar xf ../t.tar", "", "b.py", "u"},
		"a person's patch":                 {"echo 'mine = 1' >> a.py; git diff > ../p; git checkout -q a.py", "git apply ../p", "", "a.py", "uuuu u"},
		"a patch in the command":           {"", "git apply <<'E'\n--- /dev/null\n+++ b/b.py\n@@ -0,0 +1 @@\n+x = 1\nE", "", "b.py", "X"},
		"a link":                           {"", "ln -s a.py b.py", "", "b.py", "X"},
		"a link into a folder":             {"", "mkdir d && ln -sf ../a.py d", "", "d/a.py", "X"},
		"a link pointed elsewhere":         {"mkdir d; ln -s d now", "ln -sfn a.py now", "", "now", "X"},
		"a link that a script makes":       {"echo 'ln -s $(ls a*) b.py' > ../link", "sh ../link", "", "b.py", "u"},
		"a person's link, moved":           {"ln -s a.py mine", "mv mine b.py", "", "b.py", "H"},
		"a person's link, beside a script": {"ln -s a.py b.py", "(lint || true)", "", "b.py", "H"},
		"computed output":                  {"", "seq 3 > b.py", "", "b.py", "uuu"},
		"an old file time":                 {"", writes + "; touch -t 202001010000 b.py; (lint || true)", "", "b.py", "XXX"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, false)
			w.Sh(c.before)
			call := w.agentBegins(c.command, false)
			w.Sh(c.meanwhile + "\n" + c.command)
			w.fire(agent.AfterTool, call)
			w.expectOwners(c.file, c.want)
		})
	}
}

func TestSessionsWithSeveralCalls(t *testing.T) {
	t.Parallel()
	const constants = "RETRIES = 5\nTIMEOUT = 30\n"
	for name, play := range map[string]func(w world){
		"a draft outside the checkout": func(w world) {
			w.agentWrites("../draft.py", code("ai", 1, 3))
			w.agentRuns("cp ../draft.py b.py; cp ../dra*.py c.py")
			w.expectOwners("b.py", "XXX")
			w.expectOwners("c.py", "XXX")
		},
		"a patch that the session wrote": func(w world) {
			w.agentWrites("fix.diff", "--- /dev/null\n+++ b/b.py\n@@ -0,0 +1,2 @@\n+x = 1\n+y = 2\n")
			w.agentRuns("git apply fix.diff && rm fix.diff")
			w.expectOwners("b.py", "XX")
		},
		"a write that the person changed before accepting it": func(w world) {
			for name, reported := range map[string]*string{"flagged.py": nil, "silent.py": new("x = 1\nmine = 2\nz = 3\n")} {
				call := agent.Call{ID: name, Kind: agent.FileCall, Edits: []agent.FileEdit{{Path: w.Path(name), Content: new("x = 1\ny = 2\nz = 3\n")}}}
				w.fire(agent.BeforeTool, call)
				w.Write(name, "x = 1\nmine = 2\nz = 3\n")
				call.Edits = []agent.FileEdit{{Path: w.Path(name), Content: reported}}
				w.fire(agent.AfterTool, call)
				w.expectOwners(name, "XHX")
			}
		},
		"an edit that the person changed, and with it the call's id": func(w world) {
			last := code("base", 4, 4)
			asked := agent.FileEdit{Path: w.Path("a.py"), Replacements: []agent.Replacement{{Old: last, New: last + code("ai", 1, 2)}}}
			w.fire(agent.BeforeTool, agent.Call{ID: "asked", Kind: agent.FileCall, Edits: []agent.FileEdit{asked}})
			w.append("a.py", code("ai", 1, 1)+code("mine", 1, 2))
			w.fire(agent.AfterTool, agent.Call{ID: "revised", Kind: agent.FileCall, Edits: []agent.FileEdit{{Path: w.Path("a.py")}}})
			w.fire(agent.TurnEnd, agent.Call{})
			w.expectOwners("a.py", "uuuu X HH")
		},
		"an MCP tool": func(w world) {
			w.call(agent.Call{MayWrite: true, Input: []string{w.Path("b.py"), code("ai", 1, 2)}}, func() {
				w.Write("b.py", code("ai", 1, 2)+code("mine", 1, 1))
			})
			w.expectOwners("b.py", "XXu")
		},
		"discarded lines written again": func(w world) {
			w.append("a.py", code("mine", 1, 1))
			w.Write("b.py", code("mine", 2, 5))
			w.agentRuns("git reset -q --hard && git clean -qf")
			w.agentAppends("a.py", code("mine", 1, 1))
			w.agentWrites("b.py", code("mine", 2, 5)+code("ai", 1, 1))
			w.expectOwners("a.py", "uuuu H")
			w.expectOwners("b.py", "HHHH X")
		},
		"a short move, cut first": func(w world) {
			w.append("a.py", constants)
			w.agentEdits("a.py", constants, "")
			w.agentWrites("b.py", "import os\n"+constants+code("ai", 1, 1))
			w.expectOwners("b.py", "X .. X")
		},
		"a short move, pasted first": func(w world) {
			w.append("a.py", constants)
			w.agentWrites("b.py", constants+code("ai", 1, 1))
			w.agentEdits("a.py", constants, "")
			w.expectOwners("b.py", ".. X")
		},
		"one short line, moved in among new ones": func(w world) {
			w.Write("b.py", "PORT = 80\nHOST = 'here'\n")
			w.Commit("mine")
			w.agentRuns("rm b.py")
			w.agentWrites("c.py", code("ai", 1, 1)+"PORT = 80\n"+code("ai", 2, 2))
			w.expectOwners("c.py", "X . X")
			w.replace("c.py", code("ai", 1, 1), "")
			w.agentAppends("c.py", "n = 5\n")
			w.Commit("more")
			w.replace("c.py", "n = 5\n", "")
			w.Write("d.py", code("mine", 1, 1)+"n = 5\n"+code("mine", 2, 2))
			w.expectOwners("d.py", "H [Xu] H")
		},
		"its uncommitted line, which a person moves": func(w world) {
			w.agentAppends("a.py", "TIMEOUT = 30\n")
			w.replace("a.py", "TIMEOUT = 30\n", "")
			w.Write("b.py", code("mine", 1, 1)+"TIMEOUT = 30\n"+code("mine", 2, 2))
			w.expectOwners("b.py", "H u H")
		},
		"its own committed lines, which it moves": func(w world) {
			w.agentAppends("a.py", "TIMEOUT = 30\nRETRIES = 5\n")
			w.Commit("settings")
			w.agentEdits("a.py", "TIMEOUT = 30\nRETRIES = 5\n", "")
			w.agentWrites("b.py", code("ai", 1, 1)+"TIMEOUT = 30\nRETRIES = 5\n")
			w.expectOwners("b.py", "X XX")
		},
		"its file of imports, which a person renames and edits": func(w world) {
			const imports = "import a\nimport b\nimport c\nimport d\nimport e\nimport f\nimport g\n"
			w.agentWrites("b.py", imports+code("ai", 1, 1))
			w.Commit("imports")
			w.Git("mv", "b.py", "c.py")
			w.Write("c.py", imports+code("mine", 1, 1))
			w.expectOwners("c.py", "uuuuuuu H")
		},
		"a write through a link to nothing": func(w world) {
			w.Sh("ln -s c.py b.py")
			w.agentWrites("b.py", code("ai", 1, 1))
			w.expectOwners("c.py", "X")
		},
		"a write through a link that it has just made": func(w world) {
			w.agentRuns("mkdir real && ln -s real here && echo 'x = 1' >> here/b.py")
			w.expectOwners("real/b.py", "X")
		},
		"an edit that replaces a link": func(w world) {
			w.Sh("ln -s a.py b.py")
			w.Commit("link")
			w.agentRuns("perl -pi -e s/base_2/next_2/ b.py")
			w.expectOwners("b.py", "u [Xu] uu")
		},
		"stock lines that it removed elsewhere": func(w world) {
			w.Write("b.py", "import os\ndef old():\n    return None\n")
			w.agentRuns("rm b.py")
			w.agentWrites("c.py", "import os\ndef new():\n    return None\n")
			w.expectOwners("c.py", "XXX")
		},
		"two commands at once": func(w world) {
			const command = "echo 'x = 1' > b.py; (lint || true)"
			first := w.as("Y").agentBegins("lint", false)
			second := w.agentBegins(command, false)
			w.Sh(command)
			w.as("Y").fire(agent.AfterTool, first)
			w.fire(agent.AfterTool, second)
			w.expectOwners("b.py", "X")
		},
		"an edit on top of a background command's output": func(w world) {
			const command = "{ echo 'x = 1'; seq 7 7; } > b.py; (lint || true)"
			w.agentBegins(command, true)
			w.Sh(command)
			w.as("Y").agentAppends("b.py", code("ai", 1, 1))
			w.fire(agent.Prompt, agent.Call{})
			w.append("b.py", code("mine", 1, 1))
			w.expectOwners("b.py", "Xu Y H")
		},
		"a large file that the command does not name": func(w world) {
			w.Write("../gen", "seq 99999 > $(echo b).py")
			w.agentRuns("sh ../gen")
			w.expectOwners("b.py", "u+")
		},
		"a reader that makes no checkpoint": func(w world) {
			w.Write("mine.py", code("mine", 1, 1))
			w.agentBegins("./gen", false)
			w.Write("b.py", code("ai", 1, 1))
			w.expectOwners("b.py", "u")
			w.expectOwners("mine.py", "H")
		},
		"the same reader and a file tool": func(w world) {
			edit := agent.FileEdit{Path: w.Path("b.py"), Content: new(code("ai", 1, 1))}
			w.fire(agent.BeforeTool, agent.Call{ID: "open", Kind: agent.FileCall, Edits: []agent.FileEdit{edit}})
			w.Write("b.py", code("ai", 1, 1)+code("mine", 1, 1))
			w.expectOwners("b.py", "uH")
		},
		"a refusal that may have been an interruption": func(w world) {
			call := w.agentBegins("echo 'x = 1' > b.py; ./gen", false)
			call.Refused = true
			w.Write("b.py", "x = 1\nmine = 2\n")
			listed := func(workspace.Workspace, string, time.Time) ([]agent.Call, error) { return []agent.Call{call}, nil }
			require.NoError(w.T, capture.Recorder{Calls: listed}.Checkpoint(w.T.Context(), w.ws(), capture.Origin{}))
			w.expectOwners("b.py", "uH")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			play(newWorld(t, false))
		})
	}
}

func TestAnUntracedLineNamesTheCallThatMayHaveWrittenIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	w.agentRuns("seq 3 > b.py")
	w.Commit("work")
	blame, err := w.open().Blame(t.Context(), "HEAD", "b.py")
	require.NoError(t, err)
	require.Len(t, blame.Ranges, 1)
	assert.Equal(t, record.ReasonDuringCall, blame.Ranges[0].Reason)
	assert.Equal(t, "X", blame.Ranges[0].Suspect.Session)
}

func TestEditBelowADecoratorLeavesThePersonsDecoratorTheirs(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.Write("A.java", "class A {\n\n@Test\nvoid mine() {\n}\n}\n")
	w.Commit("mine")
	w.agentEdits("A.java", "void mine() {", "void theirs() {\n}\n\n@Test\nvoid mine() {")
	w.Commit("theirs")
	w.expect("A.java", "HH XXXX HHHH")
}

func TestAFunctionThatEndsLikeTheAgentsIsNotItsCopy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	const ending = "  if (!row) {\n    return null\n  }\n  return row\n}\n"
	w.agentWrites("a.js", "function theirs(id) {\n  const row = db.get(id)\n"+ending)
	w.Write("../vendored", "function other(key) {\n  const row = cache.get(key)\n"+ending)
	w.agentRuns("F=../vendored; cat $F >> a.js")
	w.Commit("both")
	w.expect("a.js", "XXXXXXX uuuuuuu")
}
