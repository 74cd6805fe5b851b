package attribution_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/gittest"
)

const (
	header = "# Copyright Acme\n# Licensed under MIT\nimport json\nimport logging\n"
	guard  = "if __name__ == '__main__':\n    logging.basicConfig()\n    main()\n"
)

// unmerged leaves an agent's file on a branch that is never merged.
func (w world) unmerged(name string) {
	w.Git("checkout", "-qb", "abandoned")
	w.agentWrites(name, header+code("ai", 1, 2)+guard)
	w.Commit("abandoned")
	w.Git("checkout", "-q", "main")
}

func (w world) expectReason(name string, line int, want record.Reason) attribution.Range {
	w.T.Helper()
	blame, err := w.open().Blame(w.T.Context(), "HEAD", name)
	require.NoError(w.T, err)
	for _, r := range blame.Ranges {
		if r.Start <= line && line <= r.End {
			assert.Equal(w.T, want, r.Reason)
			return r
		}
	}
	w.T.Fatalf("%s has no line %d", name, line)
	return attribution.Range{}
}

// squash merges the branch feature as a server does, after a change by someone without Trace.
func (w world) squash(change string) world {
	server := w.mate("--branch", "feature")
	server.Sh(change + " && git commit -qa --allow-empty -m review && git checkout -q main && git merge -q --squash feature && git commit -qm squash")
	return server.mate()
}

func TestEqualTextProvesNothing(t *testing.T) {
	t.Parallel()
	stories := map[string]func(w world){
		"teammate's file beside an unmerged one": func(w world) {
			w.unmerged("b.py")
			mate := w.mate()
			mate.Write("b.py", header+code("mine", 1, 2)+guard)
			mate.Write("c.py", header+code("ai", 1, 2)+guard)
			mate.Commit("mine")
			mate.expect("b.py", "uuuu uu uuu")
			mate.expect("c.py", "uuuu uu uuu")
			assert.Empty(w.T, mate.expectReason("b.py", 1, record.ReasonNoRecord).Basis)
		},
		"own file beside an unmerged one": func(w world) {
			w.unmerged("b.py")
			w.Write("b.py", header+code("mine", 1, 2)+guard)
			w.Commit("mine")
			w.expect("b.py", "HHHH HH HHH")
		},
		"one file of a larger commit": func(w world) {
			w.agentWrites("big.py", code("big", 1, 20))
			w.unmerged("b.py")
			mate := w.mate()
			mate.Write("b.py", header+code("ai", 1, 2)+guard)
			mate.Commit("alike")
			mate.expect("b.py", "uuuu uu uuu")
			w.Sh("git checkout -q abandoned b.py && git commit -qm taken")
			w.expect("b.py", "XXXX XX XXX")
		},
		"file replaced in one commit": func(w world) {
			w.agentWrites("b.py", header+code("ai", 1, 2)+guard)
			w.Commit("theirs")
			w.Git("rm", "-q", "b.py")
			w.Write("c.py", header+code("mine", 1, 2)+guard)
			w.Commit("mine")
			w.expect("c.py", "HHHH HH HHH")
		},
		"squash of work that was mostly replaced": func(w world) {
			w.Git("checkout", "-qb", "feature")
			w.agentWrites("b.py", code("draft", 1, 9))
			w.agentWrites("scratch.py", code("scratch", 1, 30))
			w.agentWrites("c.py", code("stays", 1, 1))
			w.Commit("one")
			w.Sh("git rm -q scratch.py && git commit -qm two")
			w.Write("b.py", code("draft", 1, 1)+code("mine", 1, 3))
			w.Commit("three")
			w.as("Y").agentWrites("a.py", "import os\n"+w.Read("a.py"))
			w.Commit("four")
			mate := w.squash("sed -i.x s/mine_2/reviewed/ b.py")
			mate.expect("a.py", "Y uuuu")
			mate.expect("b.py", "X HuH")
			mate.expect("c.py", "X")
			assert.Equal(w.T, attribution.Derived, mate.expectReason("c.py", 1, "").Basis)
		},
		"squash onto a rename": func(w world) {
			w.mixed()
			w.Sh("git checkout -q main && git mv a.py b.py && git commit -qm rename")
			w.squash("true").expect("b.py", "uuuu XXX HH")
		},
		"formatting commit": func(w world) {
			w.Git("checkout", "-qb", "feature")
			w.agentWrites("b.js", "import b from 'b'\nimport a from 'a'\nrun(x => x)\n")
			w.append("b.js", "stop('now')\n")
			w.Commit("one")
			w.Write("b.js", "import a from \"a\";\nimport b from \"b\";\nrun((x) => x);\nstop(\"now\");\n")
			formatted := w.Commit("format")
			w.expect("b.js", "XXXH")
			w.squash("true").expect("b.js", "XXXH")
			commit := walk(w.T, w.open(), "HEAD^!")[0]
			assert.Empty(w.T, commit.Record.Files[0].Added)
			assert.NoError(w.T, w.open().Check(w.T.Context(), formatted, commit.Record))
		},
		"one line moves in among new ones": func(w world) {
			w.agentAppends("a.py", "limit = read_setting('limit')\n")
			w.Commit("one")
			w.Write("a.py", code("base", 1, 4))
			w.Write("b.py", code("mine", 1, 1)+"limit = read_setting('limit')\n")
			w.Commit("two")
			w.expect("b.py", "Hu")
			assert.Equal(w.T, "X", w.expectReason("b.py", 2, record.ReasonMoved).Suspect.Session)
		},
		"amend by plumbing": func(w world) {
			w.mixed()
			w.as("Y").agentWrites("b.py", code("late", 1, 2))
			w.append("b.py", code("typed", 1, 1))
			w.Sh("git add -A && git update-ref HEAD $(git commit-tree $(git write-tree) -p HEAD~ -m other)")
			w.expect("a.py", "uuuu XXX HH")
			w.expect("b.py", "YYH")
		},
		"unrecorded agent, committed in parts": func(w world) {
			w.append("a.py", code("theirs", 1, 2))
			w.Write("b.py", code("later", 1, 2))
			require.NoError(w.T, attribution.NoteUnrecorded(w.ws(), record.ReasonUnrecordedAgent, time.Now()))
			w.Git("commit", "-qam", "first")
			require.NoError(w.T, attribution.RecordMissed(w.T.Context(), w.ws()))
			w.append("a.py", code("mine", 1, 1))
			w.append("b.py", code("mine", 2, 2))
			w.Commit("second")
			w.expect("a.py", "uuuu uu H")
			w.expect("b.py", "uu H")
			w.expectReason("b.py", 1, record.ReasonUnrecordedAgent)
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

func TestWorkPendingAtInit(t *testing.T) {
	t.Parallel()
	w := world{gittest.New(t), "X"}
	w.Write(".chainloop.yml", "traceStorage: LOCAL\n")
	for _, name := range []string{"edited.py", "stashed.py", "discarded.py"} {
		w.Write(name, code("base", 1, 1))
	}
	w.Commit("base")
	w.append("stashed.py", code("stashed", 1, 1))
	w.Git("stash", "-q")
	w.append("edited.py", "call('first', 'second')\n"+code("pending", 1, 1))
	w.append("discarded.py", code("gone", 1, 2))
	w.Write("new.py", code("new", 1, 2))
	require.NoError(t, attribution.Begin(t.Context(), w.ws()))

	w.Write("edited.py", strings.Replace(w.Read("edited.py"), "'first', 'second'", "\n\"first\",\n\"second\",\n", 1)+code("mine", 1, 1))
	w.Sh("git checkout -q discarded.py && git stash pop -q && mv new.py renamed.py")
	w.append("discarded.py", code("mine", 2, 3))
	w.Commit("all")
	w.expect("edited.py", "u uuuu u H")
	w.expect("stashed.py", "uu")
	w.expect("discarded.py", "u HH")
	w.expect("renamed.py", "uu")
	w.expectReason("renamed.py", 1, record.ReasonBeforeInit)
}

func TestAnIdiomInItsFormerStyleProvesNothing(t *testing.T) {
	t.Parallel()
	function := func(name string) string {
		return "function " + name + "(id) {\n  const row = db.get('" + name + "', id)\n  if (!row) {\n    return null\n  }\n  log.debug('found')\n  return row\n}\n\n"
	}
	w := newWorld(t, true)
	w.agentWrites("b.js", function("user"))
	w.Commit("by the agent")
	w.Sh(`sed -i.old -e "s/'/\"/g" -e '/^ *\(const\|return\|log\)/s/$/;/' b.js && rm b.js.old`)
	w.Commit("formatted")

	mate := w.mate()
	mate.append("b.js", function("order"))
	mate.Commit("by a teammate")
	mate.expect("b.js", "XXXXXXXXX uuuuuuuuu")
}

func TestATeammatesFunctionThatEndsLikeTheAgentsIsNotTheAgents(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	const ending = "  if (!row) {\n    return null\n  }\n  return row\n}\n"
	w.Git("checkout", "-qb", "unmerged")
	w.agentWrites("a.js", "function theirs(id) {\n  const row = db.get(id)\n"+ending)
	w.Commit("theirs")
	w.Git("checkout", "-q", "main")
	mate := w.mate()
	mate.Write("a.js", "function mine(key) {\n  const row = cache.get(key)\n"+ending)
	mate.Commit("by a teammate")
	mate.expect("a.js", "uuuuuuu")
}

func TestASquashDoesNotLendADeletedFunctionsEndingToANewOne(t *testing.T) {
	t.Parallel()
	const ending = "  if (!row) {\n    return null\n  }\n  return row\n}\n"
	const squash = "git reset -q --soft HEAD~2 && git commit -qm squash"
	prepare := func(t *testing.T) world {
		w := newWorld(t, true)
		w.agentWrites("a.js", "const table = 'rows'\n\nfunction theirs(id) {\n  const row = db.get(id)\n"+ending)
		w.Commit("theirs")
		w.Write("a.js", "const table = 'rows'\n\n")
		w.Commit("deleted")
		w.append("a.js", "function mine(key) {\n  const row = cache.get(key)\n"+ending)
		w.Commit("mine")
		return w
	}
	t.Run("here", func(t *testing.T) {
		t.Parallel()
		w := prepare(t)
		w.Sh(squash)
		w.expect("a.js", "XX HHHHHHH")
	})
	t.Run("on a server", func(t *testing.T) {
		t.Parallel()
		w := prepare(t)
		server := w.mate()
		server.Sh(squash)
		w.Sh("git fetch -q " + server.Root + " main && git checkout -qB main FETCH_HEAD")
		w.expect("a.js", "XX HHHHHHH")
	})
}

func TestAFunctionAfterAResetDoesNotTakeAnUndoneEnding(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.Write("a.js", "const table = 'rows'\n\n")
	w.Commit("table")
	w.agentAppends("a.js", "function theirs(id) {\n  const row = db.get(id)\n  check(row)\n  return row\n}\n")
	w.Commit("theirs")
	w.Git("reset", "-q", "--hard", "HEAD~")
	w.Write("other.js", "const other = 1\n")
	w.Commit("other")
	w.Write("a.js", "const table = 'rows'\n\nfunction mine(key) {\n  const row = cache.get(key)\n\n  return row\n}\n")
	w.Commit("mine")
	w.expect("a.js", "HH HHHHH")
}

func TestACommitTakesNothingFromOneThatWasBuiltOnIt(t *testing.T) {
	t.Parallel()
	const body = "  const row = db.get(id)\n  if (!row) {\n    log.warn('no row')\n    return null\n  }\n  row.read = true\n  return row\n}\n"
	w := newWorld(t, true)
	mate := w.mate()
	mate.Write("a.js", "function first(id) {\n"+body)
	mate.Commit("by a teammate")
	mate.Write("a.js", "const table = 'rows'\n")
	mate.Commit("by a teammate again")
	w.Git("pull", "-q", "--ff-only", mate.Root, "main")
	w.agentAppends("a.js", "function second(id) {\n"+body)
	w.Commit("theirs")
	w.Git("checkout", "-q", "HEAD~2")
	w.expect("a.js", "uuuuuuuuu")
}

func TestAFileThatOnlyEndsLikeOneThatIsGoneIsNoRename(t *testing.T) {
	t.Parallel()
	const head = "// Copyright Acme Ltd\n// Licensed under the MIT licence\nimport { db } from './shared'\n\n"
	const ending = "  if (!row) {\n    return null\n  }\n  return row\n}\n"
	const theirs = head + "function theirs(id) {\n  const row = db.get(id)\n" + ending
	const mine = head + "function mine(key) {\n  const row = cache.get(key)\n" + ending
	t.Run("stashed", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t, true)
		w.agentWrites("a.js", theirs)
		w.Git("stash", "-qu")
		w.Write("b.js", mine)
		w.Commit("mine")
		w.expect("b.js", "HHHH HHHHHHH")
		w.Git("stash", "pop", "-q")
		w.Commit("theirs")
		w.expect("a.js", "XXXX XXXXXXX")
	})
	t.Run("deleted", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t, true)
		w.agentWrites("a.js", theirs)
		w.Commit("theirs")
		w.Git("rm", "-q", "a.js")
		w.Write("b.js", mine)
		w.Commit("mine")
		w.expect("b.js", "HHHH HHuHHuH")
	})
	t.Run("with one line of a template", func(t *testing.T) {
		t.Parallel()
		const logger = "const log = db.logger(import.meta.url)\n"
		w := newWorld(t, true)
		w.agentWrites("a.js", head+logger+code("ai", 1, 3))
		w.Commit("theirs")
		w.Git("rm", "-q", "a.js")
		w.Write("b.js", head+logger+code("mine", 1, 3))
		w.Commit("mine")
		w.expect("b.js", "HHHH u HHH")
	})
}

func TestACommitThatIsRecordedLateUsesUpNoLaterClaim(t *testing.T) {
	t.Parallel()
	const mine = "function mine(key) {\n  const row = cache.get(key)\n  return row\n}\n\n"
	const theirs = "function theirs(id) {\n  const row = db.get(id)\n  return row\n}\n\n"
	w := newWorld(t, false)
	w.Write("a.js", mine)
	w.Commit("mine")
	w.agentAppends("a.js", theirs)
	w.agentWrites("a.js", theirs)
	w.agentWrites("b.js", mine)
	w.Commit("theirs")
	w.expect("a.js", "XXXXX")
	w.expect("b.js", "HHHHH")
}

func TestAMovedFunctionTakesNoLineFromAnUndoneOne(t *testing.T) {
	t.Parallel()
	const body = "  check(row)\n  count(row)\n  return row\n}\n"
	const mine = "function mine(key) {\n  const row = cache.get(key)\n" + body
	w := newWorld(t, true)
	w.agentAppends("a.py", "function theirs(id) {\n  const row = db.get(id)\n"+body)
	w.Commit("theirs")
	w.Git("reset", "-q", "--hard", "HEAD~")
	w.append("a.py", mine)
	w.agentEdits("a.py", mine, "")
	w.agentWrites("b.js", mine)
	w.Commit("moved")
	assert.Regexp(t, "^HH[Hu]+$", blamed(t, w.open(), "b.js"))
}

func TestAPersonsBracketsStayTheirsBesideAnAgentsFunctionOfAMissedCommit(t *testing.T) {
	t.Parallel()
	function := func(name, end string) string {
		return fmt.Sprintf("function %s(id) {\n  const row = get(%[1]s_key)%s\n  for (const item of row) {\n    show(item)%[2]s\n  }\n  return row%[2]s\n}\n\n", name, end)
	}
	w := newWorld(t, false)
	first := "function first(id) {\n  return id;\n}\n\n"
	w.Write("f.js", first)
	w.Commit("first")
	w.agentAppends("f.js", function("theirs", ""))
	w.Write("f.js", first+function("theirs", ";"))
	w.Commit("by the agent")
	w.Write("f.js", first+function("above", "")+function("theirs", ";")+function("below", ""))
	w.Commit("by a person")
	w.as("Y").agentRuns(`sed -i.old '/^ *\(const\|return\|show\)/s/;*$/;/' f.js && rm f.js.old`)
	w.Commit("formatted")
	w.expect("f.js", "HHHH HHHHHHHH XXXXXXXX HHHHHHHH")
}
