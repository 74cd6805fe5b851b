package backfill_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/backfill"
	"github.com/trace/trace/tracecore/agent"
)

func TestPersonsLinesStayUnknownAndAFormatterChangesNothing(t *testing.T) {
	w := newWorld(t)
	w.agentWrites("a.py", code("ai", 3)+"\n"+code("more", 3))
	w.Write("a.py", strings.ReplaceAll(code("ai", 3)+"\n"+code("more", 3), " = ", "=")+code("person", 2))
	w.commit()
	assert.Equal(t, "aaaaaaauu", w.imported("a.py"))
	assert.Equal(t, attribution.Replayed, w.blame("a.py")[0].Basis)
}

func TestAFormatterMayJoinSplitAndRequoteLines(t *testing.T) {
	w := newWorld(t)
	w.agentWrites("a.js", "const one = {by:'agent'};const two = x=>x+'agent'\n")
	w.Write("a.js", "const one = { by: \"agent\" };\nconst two = (x) => x + \"agent\";\n")
	w.agentWrites("b.py", code("ai", 3)+"call(\n  first,\n  second,\n  third\n)\n")
	w.Write("b.py", code("ai", 3)+"call(first, second, third)\n"+code("person", 1))
	w.commit()
	assert.Equal(t, "aa", w.imported("a.js"))
	assert.Equal(t, "aaaau", w.owners("b.py"))
}

func TestUncommittedLinesThatTheAgentReadAndTypedAgainAreNotItsOwn(t *testing.T) {
	w := newWorld(t)
	w.agentWrites("a.go", code("first", 3))
	w.Write("a.go", code("first", 3)+"if byHand {\n}\n")
	w.agentReads("a.go")
	w.agentWrites("a.go", w.Read("a.go")+code("second", 3))
	w.agentReads("a.go")
	w.commit()
	assert.Equal(t, "aaauuaaa", w.imported("a.go"))
}

func TestUncommittedLinesThatTheAgentMovedKeepTheirWriter(t *testing.T) {
	w := newWorld(t)
	persons := code("person", 3) + "}\n"
	w.Write("from.go", code("stays", 1)+persons)
	w.agentWrites("to.go", persons+code("ai", 3))
	w.agentReplaces("from.go", persons, "")

	w.agentWrites("own.go", code("own", 4))
	w.agentReplaces("own.go", code("own", 3), "")
	w.agentWrites("own-moved.go", code("own", 3))
	both := w.commit()

	// What the session removes after a commit does not reach back to it.
	w.agentReplaces("to.go", code("ai", 3), "")
	w.commit()
	w.run(backfill.Options{})
	w.Git("checkout", "-q", both)
	assert.Equal(t, "uuuuaaa", w.owners("to.go"))
	assert.Equal(t, "aaa", w.owners("own-moved.go"))
}

func TestAnEditMayFollowAFormatter(t *testing.T) {
	w := newWorld(t)
	w.agentWrites("a.go", "one:=1\nif one>0 {\ntwo:=2\n}\n")
	w.Write("a.go", "one := 1\nif one > 0 {\n\ttwo := 2\n}\n")
	w.agentReplaces("a.go", "\ttwo := 2\n", "\ttwo := 22\n\tthree := 3\n")
	w.commit()
	assert.Equal(t, "aaaaa", w.imported("a.go"))
}

func TestMissingOriginalIsRebuilt(t *testing.T) {
	w := newWorld(t)
	w.Write("a.py", code("old", 3))
	w.commit()
	hunk := agent.Hunk{OldStart: 2, Lines: []string{" old_1 = compute(1)", "+one = 1", " old_2 = compute(2)"}}
	w.agentReplaces("a.py", "old_2", "one = 1\nold_2", hunk)
	w.agentReplaces("a.py", "old_0", "two = 2\nold_0")
	w.commit()
	assert.Equal(t, "auuau", w.imported("a.py"))
}

func TestOverwriteOwnsOnlyWhatItChanged(t *testing.T) {
	w := newWorld(t)
	w.Write("a.py", code("person", 2))
	content := code("person", 2) + "one = 1\n"
	w.edit(agent.FileEdit{Path: "a.py", Content: &content}, agent.Hunk{OldStart: 2, Lines: []string{" person_1 = compute(1)", "+one = 1"}})
	w.Write("a.py", content)
	w.commit()
	assert.Equal(t, "uua", w.imported("a.py"))
}

func TestEditOfAFileThatIsNowhereNeedsALongRun(t *testing.T) {
	w := newWorld(t)
	w.Write("a.py", "first = 1\nTODO\nlast = 1\nLATER\n")
	w.agentReplaces("a.py", "TODO\n", code("ai", 3))
	w.agentReplaces("a.py", "LATER\n", "short = 1\n")
	w.commit()
	assert.Equal(t, "uaaauu", w.imported("a.py"))
}

func TestSmallChangeBesideAPersonsNeedsEqualLinesRoundIt(t *testing.T) {
	w := newWorld(t)
	w.Write("a.py", code("old", 7))
	w.commit()
	w.agentReplaces("a.py", "old_2 =", "one =")
	w.agentReplaces("a.py", "old_6 =", "two =")
	w.Write("a.py", w.Read("a.py")+"person = 1\n")
	w.commit()
	assert.Equal(t, "uuauuuuu", w.imported("a.py"))
}

func TestWhatProvesNothing(t *testing.T) {
	t.Parallel()
	for name, story := range map[string]func(w *world){
		"a template that both used": func(w *world) {
			w.agentWrites("a.py", code("template", 6)+code("ai", 4))
			w.Write("a.py", code("template", 6)+code("person", 4))
			w.commit()
		},
		"another author": func(w *world) {
			w.agentWrites("a.py", code("ai", 5))
			w.commit("--author=Other <other@example.org>")
		},
		"a call that failed": func(w *world) {
			w.agentWrites("a.py", code("ai", 5))
			w.calls[0].Failed = true
			w.commit()
		},
		"a call after the commit": func(w *world) {
			w.Write("a.py", code("person", 5))
			w.commit()
			w.agentWrites("a.py", code("person", 5))
		},
		"an old call, of a file that changed": func(w *world) {
			w.agentWrites("a.py", code("ai", 5))
			w.now = w.now.Add(15 * 24 * time.Hour)
			w.Write("a.py", code("ai", 5)+code("person", 1))
			w.commit()
		},
		"text that was typed again": func(w *world) {
			w.Write("a.py", code("person", 5))
			w.commit()
			w.Git("rm", "-q", "a.py")
			w.commit()
			w.agentWrites("a.py", code("person", 5))
			w.calls[0].Created = true
			w.commit()
		},
		"the same file in another repository": func(w *world) {
			w.Sh("git init -q ../other && git -C ../other commit -q --allow-empty -m Other")
			w.agentWrites("../other/a.py", code("ai", 5))
			w.Write("a.py", code("ai", 5))
			w.commit()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			story(w)
			assert.NotContains(t, w.imported("a.py"), "a")
		})
	}
}

func TestWorktreeThatIsGoneAndARebase(t *testing.T) {
	w := newWorld(t)
	w.agentWrites(".trees/one/src/a.py", code("ai", 4))
	w.Sh("mv .trees/one/src src && rm -r .trees && git switch -qc topic")
	w.commit()
	w.Git("switch", "-q", "-")
	w.Write("b.py", code("person", 1))
	base := w.commit()
	w.Git("rebase", "-q", base, "topic")
	assert.Equal(t, "aaaa", w.imported("src/a.py"))
}

func TestHereDocumentsAndARename(t *testing.T) {
	w := newWorld(t)
	command := "mkdir src && cd src && cat > 'a.py' <<'EOF'\n" + code("ai", 2) + "EOF\ntee -a a.py <<EOF\n" + code("more", 1) + "EOF\nmv a.py b.py"
	w.Sh(command)
	w.call(agent.PastCall{Call: agent.Call{Kind: agent.ShellCall, Command: command}})
	w.commit()
	assert.Equal(t, "aaa", w.imported("src/b.py"))
}

func TestShellEdits(t *testing.T) {
	t.Parallel()
	lines := code("ai", 3)
	script := "python3 - <<'EOF'\ns = open('a.py').read()\nassert 'OLD' in s\nopen('a.py', 'w').write(s.replace('OLD', '''" + lines + "OLD'''))\nEOF\n"
	for name, c := range map[string]struct {
		command string
		failed  bool
		want    string
	}{
		"echo and printf":         {`echo "ai_0 = compute(0)" >> a.py && printf '%s = compute(%d)\n' ai_1 1 ai_2 2 >> a.py`, false, "uaaa"},
		"a test that fails after": {"cd . && cat >> a.py <<EOF && make test\n" + lines + "EOF", true, "uaaa"},
		"a test that fails first": {"make test && cat >> a.py <<EOF\n" + lines + "EOF", true, "uuuu"},
		"a strict shell":          {"set -e\nmake test\ncat >> a.py <<EOF\n" + lines + "EOF", true, "uuuu"},
		"a branch":                {"make test || cat >> a.py <<EOF\n" + lines + "EOF", false, "uuuu"},
		"a subshell's folder":     {"(cd sub && make)\ncat >> a.py <<EOF\n" + lines + "EOF", false, "uaaa"},
		"another folder":          {"cd sub || exit\ncat >> a.py <<EOF\n" + lines + "EOF", false, "uuuu"},
		"a script":                {strings.ReplaceAll(script, "OLD", "last") + "make test", true, "uaaa"},
		"a script that failed":    {strings.ReplaceAll(script, "OLD", "missing"), true, "uuuu"},
		"sed":                     {`sed -i 's/^last/ai_0 = compute(0)\nlast/' a.py`, false, "uuuu"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			end := ""
			if strings.Contains(c.command, "last") {
				end = "last\n"
			}
			w.Write("a.py", code("old", 1)+end)
			w.commit()
			w.call(agent.PastCall{Call: agent.Call{Kind: agent.ShellCall, Command: c.command, Failed: c.failed}})
			w.Write("a.py", code("old", 1)+lines+end)
			w.commit()
			assert.Equal(t, c.want, w.imported("a.py")[:4])
		})
	}
}

func TestSecondRunDoesOnlyWhatIsNewAndUndoRemovesAll(t *testing.T) {
	w := newWorld(t)
	w.agentWrites("a.py", code("ai", 4))
	w.agentWrites("b.py", code("later", 3))
	w.Sh("mv b.py ..")
	w.commit()
	refs := w.Git("for-each-ref")
	waiting, _ := backfill.Waiting(t.Context(), w.workspace(), w.sessions())
	assert.Equal(t, 1, waiting)
	assert.Equal(t, backfill.Count{Commits: 1, Lines: 4}, w.run(backfill.Options{DryRun: true}).Replayed)
	assert.False(t, backfill.Done(t.Context(), w.workspace()))

	assert.Equal(t, "aaaa", w.imported("a.py"))
	reads := w.reads
	assert.Zero(t, w.run(backfill.Options{}).Replayed)
	assert.Equal(t, reads, w.reads)
	w.Sh("mv ../b.py .")
	w.commit()
	assert.Equal(t, backfill.Count{Commits: 1, Lines: 3}, w.run(backfill.Options{}).Replayed)

	require.NoError(t, backfill.Undo(t.Context(), w.workspace()))
	assert.Equal(t, "uuuu", w.owners("a.py"))
	assert.Equal(t, strings.Count(refs, "\n"), strings.Count(w.Git("for-each-ref"), "\n"))
	assert.False(t, backfill.Done(t.Context(), w.workspace()))
}

func TestInferredOwnersAreNeverObservedOnes(t *testing.T) {
	w := newWorld(t)
	w.agentWrites("a.py", code("ai", 4))
	head := w.commit()
	w.run(backfill.Options{})
	repository := attribution.Open(w.workspace())
	defer repository.Close()
	inferences := func() (count int) {
		require.NoError(t, repository.Describe(t.Context(), []string{head}, func(commit attribution.Commit) error {
			assert.Empty(t, commit.Record.Sessions())
			assert.Equal(t, attribution.Unrecorded, commit.Basis)
			count = len(commit.Inferred)
			return nil
		}))
		return count
	}
	assert.Equal(t, 1, inferences())
	require.NoError(t, repository.Trust(nil))
	assert.Zero(t, inferences())
}

func TestGitAINotesGiveOnlyAddedLines(t *testing.T) {
	w := newWorld(t)
	w.Write("my file.py", code("old", 1))
	w.commit()
	w.Git("notes", "--ref=ai", "add", "-m", "no note of git-ai's")
	w.Write("my file.py", code("old", 1)+code("new", 5))
	w.commit()
	note := `"my file.py"
  s_2ce06946efc032::t_0123456789abcd 1-2,4
  h_384e3f831b1c86 3
  0123456 5
---
{"schema_version":"authorship/3.0.0","prompts":{"0123456789abcdef":{"agent_id":{"tool":"cursor","id":"c","model":"m"}}},
"sessions":{"s_2ce06946efc032":{"agent_id":{"tool":"claude","id":"abc","model":"m"}}}}`
	w.Git("notes", "--ref=ai", "add", "-m", note)
	result := w.run(backfill.Options{})
	assert.Len(t, result.Warnings, 1)
	assert.Equal(t, "uauaau", w.owners("my file.py"))
	second := w.blame("my file.py")[1]
	assert.Equal(t, attribution.Owner{Kind: attribution.AI, Session: "abc", Agent: "claude-code", Model: "m"}, second.Owner)
	assert.Equal(t, attribution.Imported, second.Basis)
}

func TestOnlyAnAgentsAddressAsAuthorDeclares(t *testing.T) {
	w := newWorld(t)
	w.Write("a.py", code("first", 1))
	w.commit("--author=Someone <NoReply@anthropic.com>")
	w.Write("a.py", code("first", 1)+code("second", 1))
	w.commit("--author=Claude <claude@anthropic.com>", "-m", "Co-authored-by: Claude <noreply@anthropic.com>")
	ranges := w.blame("a.py")
	assert.Equal(t, "uu", w.owners("a.py"))
	assert.Equal(t, "claude-code", ranges[0].Declared)
	assert.Empty(t, ranges[1].Declared)
}

func TestStoredNoteOfVersionOneOpens(t *testing.T) {
	w := newWorld(t)
	note := `{"format":"trace-inferred-record","version":1,"commit":"` + w.Git("rev-parse", "HEAD") +
		`","time":1,"files":{"README":[{"start":1,"end":1,"owner":"ai","session":"s","agent":"codex","call":"c"}]}}`
	w.Git("notes", "--ref=trace-replayed", "add", "-m", note)
	assert.Equal(t, "a", w.owners("README"))
	w.Git("notes", "--ref=trace-replayed", "add", "-f", "-m", strings.Replace(note, `"version":1`, `"version":2`, 1))
	assert.Equal(t, "u", w.owners("README"))
}
