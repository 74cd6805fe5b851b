package views

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

func TestBlameStatsAndEvidenceAgree(t *testing.T) {
	t.Parallel()
	s := tell(t)
	s.Git("push", "-q")
	total := stats(s.World, "start..")
	for key, want := range map[string]float64{
		"commits": 3, "commits_recorded": 3, "sessions": 2, "ai_lines_generated": 21,
		"ai_lines_added": 17, "human_lines_added": 4, "unknown_lines_added": 0, "human_lines_removed": 1,
		"ai_lines_alive": 16, "human_lines_alive": 4, "input_tokens": 7 * fakeclaude.InputTokens,
	} {
		assert.InDelta(t, want, total[key], 0, key)
	}
	assert.Equal(t, []any{map[string]any{"path": "yarn.lock", "reason": "lockfile"}}, total["left_out"])

	blamed := map[string]float64{}
	for _, path := range []string{"src/app.py", "old.py", "notes.txt", "lib/two words.py"} {
		for _, r := range blame(s.World, "HEAD", path) {
			blamed[r.Owner] += float64(r.End - r.Start + 1)
			blamed[r.Session] += float64(r.End - r.Start + 1)
		}
	}
	assert.Equal(t, total["ai_lines_alive"], blamed["ai"])
	assert.Equal(t, total["human_lines_alive"], blamed["human"])

	groups := stats(s.World, "--by", "session", "start..")["groups"].([]any)
	require.Len(t, groups, 3)
	for _, item := range groups[:2] {
		group := item.(map[string]any)
		id := group["name"].(string)
		document := storedDocument(s.World, id)
		assert.Equal(t, blamed[id], group["ai_lines_alive"])
		assert.Equal(t, blamed[id], document.Changes["ai_lines_added"], "the evidence counts net lines")
		assert.Equal(t, document.Changes["ai_generated_lines_added"], group["ai_lines_generated"])
		assert.Equal(t, document.Usage["output_tokens"], group["output_tokens"])
		assert.Equal(t, document.Usage["estimated_cost_usd"], group["cost_usd"])
	}
}

type document struct {
	Changes map[string]any `json:"code_changes"`
	Usage   map[string]any
}

func storedDocument(w tools.World, id string) document {
	paths, err := filepath.Glob(w.Path(".git/chainloop-trace/local-sessions/" + id + "/materials/*"))
	require.NoError(w.T, err)
	require.Len(w.T, paths, 1)
	return decode[struct{ Data document }](w.T, w.Read(paths[0])).Data
}

func TestBlame(t *testing.T) {
	t.Parallel()
	s := tell(t)
	id, added, edited := s.first.ID, s.Git("rev-parse", "HEAD~2")[:8], s.Git("rev-parse", "HEAD")[:8]
	assert.Equal(t, added+" ai claude-code "+id[:8]+"  1 | app_1 = compute(3)\n"+edited+" human                    2 | by_hand = True\n",
		s.At("src").Must("trace", "blame", "-L", "1,+2", "app.py").Stdout)
	assert.Equal(t, []ownedRange{{1, 10, "ai", id}}, blame(s.World, "HEAD~1", "--", s.Path("src/app.py")))
	assert.Equal(t, []ownedRange{{2, 2, "human", ""}, {9, 10, "ai", id}}, blame(s.World, "-L9,99", "-L2,2", "src/app.py"))

	s.second.Edit("notes.txt", "note_1", "top = 1\nnote_1")
	s.Write("notes.txt", s.Read("notes.txt")+"bell = '\a'\r\n")
	assert.Equal(t, []ownedRange{{1, 1, "ai", s.second.ID}, {2, 4, "human", ""}, {5, 5, "human", ""}}, blame(s.World, "notes.txt"))
	assert.Equal(t, "-------- human 5 | bell = '\\x07'\n", s.Must("trace", "blame", "-L5", "notes.txt").Stdout)
	assert.Contains(t, s.Must("trace", "why", "notes.txt:1").Stdout, "not committed yet")
	assert.Contains(t, s.Must("trace", "blame", "yarn.lock").Stderr, "lockfile")
}

func TestStatsTableAndCSV(t *testing.T) {
	t.Parallel()
	s := tell(t)
	table := s.Must("trace", "stats", "--by", "folder", "start..HEAD").Stdout
	assert.Regexp(t, `committed +17 +4 +0 +81%`, table)
	assert.Regexp(t, `\nsrc +2 +10 +1 +0 +91% +16 +9 +550 `, table)
	assert.Contains(t, table, "yarn.lock (lockfile)")

	rows, err := csv.NewReader(strings.NewReader(s.Must("trace", "stats", "--csv", "--by", "author", "start..").Stdout)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 3)
	assert.Equal(t, []string{"'=Ann <ann@example.com>", "1", "1", "0", "5", "1", "0"}, rows[2][:7])

	s.Write(".mailmap", "Ann Lee <lee@example.com> <ann@example.com>\n")
	assert.Contains(t, s.Must("trace", "stats", "--by", "author").Stdout, "Ann Lee <lee@example.com>")
	assert.Regexp(t, `\n2026-01-05 +1 +5 +1 `, s.Must("trace", "stats", "--by", "week").Stdout)
	assert.InDelta(t, 0, stats(s.World, "HEAD..HEAD")["commits"], 0)

	s.Git("mv", "src/app.py", "moved.py")
	s.Git("rm", "-q", "lib/two words.py")
	s.Commit("Move and delete")
	s.Git("tag", "-a", "-m", "Release", "v1")
	assert.InDelta(t, 11, stats(s.World, "start...v1")["ai_lines_alive"], 0)
}

func TestWhySessionsAndShow(t *testing.T) {
	t.Parallel()
	s := tell(t)
	s.Write(".chainloop/specs/"+s.first.ID+"/ticket.md", "---\nkind: ticket\ntitle: The ticket\n---\nMake it fast. "+s.secret+"\n")
	s.first.Say("Noted.")
	check := func(source string) {
		t.Helper()
		why := s.Must("trace", "why", "old.py:4").Stdout
		for _, want := range []string{s.first.ID, fakeclaude.Model, "Now extend the old code \\x1b[2J\\u202e", "Call Edit  " + s.edit.ID, "more_1 = ", "Make it fast."} {
			assert.Contains(t, why, want, source)
		}
		assert.NotContains(t, why, "Write the app")
		list := s.Must("trace", "sessions").Stdout
		assert.Regexp(t, s.second.ID[:8]+` .*claude-code .* 220 .*`+source+` +Add a library\n`+s.first.ID[:8], list)
		shown := s.Must("trace", "show", s.first.ID[:8]).Stdout
		assert.Regexp(t, `(?s)Write the app.*Call Write.*The app is written.*Now extend.*Extended`, shown)
		all := why + list + shown + s.Must("trace", "why", "src/app.py:1").Stdout +
			s.Must("trace", "show", "--json", s.first.ID).Stdout + s.Must("trace", "sessions", "--json").Stdout + s.Read(".git/chainloop-trace/private/summaries.json")
		assert.NotContains(t, all, s.secret[4:16], source)
		assert.False(t, strings.ContainsAny(all[:strings.LastIndex(all, `{"version"`)], "\x1b\u202e"), source)
	}
	check("recorded")

	s.With("CHAINLOOP_TRACE_NO_REDACT=1").Git("push", "-q")
	require.NoError(t, os.RemoveAll(s.Path(".git/chainloop-trace/private/sessions")))
	require.NotEmpty(t, s.Sh("grep -rl "+s.secret+" .git/chainloop-trace/local-sessions"), "the stored set holds the secret")
	check("stored")

	require.NoError(t, os.RemoveAll(s.Path(".git/chainloop-trace")))
	why := s.Must("trace", "why", "old.py:4").Stdout
	for _, want := range []string{s.first.ID, fakeclaude.Model, s.edit.ID, "only the commit record"} {
		assert.Contains(t, why, want)
	}
	assert.Contains(t, s.Must("trace", "stats").Stdout, "2, of which this clone knows the tokens of 0")
	assert.Regexp(t, `Owner +human.*\nCommit .* Add a library \(=Ann, 2026-01-07\)`, s.Must("trace", "why", "src/app.py:2:7").Stdout)
	assert.Regexp(t, `Owner +unknown`, s.Must("trace", "why", "HEAD", "old.py:1").Stdout)
}

func TestBadInputGetsOneLine(t *testing.T) {
	t.Parallel()
	w := recording(t)
	w.Write("sub/logo.png", "\x89PNG\x00\n")
	for _, c := range []struct {
		args   string
		status int
		says   string
	}{
		{"blame nope.py", 1, `no file "nope.py"`},
		{"blame HEAD nope.py", 1, `no file "nope.py"`},
		{"blame nope old.py", 1, `"nope" is not a commit`},
		{"blame ../outside", 1, "outside the repository"},
		{"blame sub", 1, "is a folder"},
		{"blame -L 4 old.py", 1, "has 3 lines"},
		{"blame -L 0,2 old.py", 2, "counting from 1"},
		{"blame HEAD --", 2, "one file"},
		{"blame", 2, "one file"},
		{"why old.py", 2, "FILE:LINE"},
		{"why old.py:0", 2, "FILE:LINE"},
		{"why old.py:4", 1, "has 3 lines"},
		{"why sub/logo.png:1", 1, "binary"},
		{"stats nope..HEAD", 1, "not a range"},
		{"stats old.py", 1, "not a range"},
		{"stats HEAD:old.py", 1, "not a range"},
		{"stats " + strings.Repeat("1", 40), 1, "not a range"},
		{"export --format git-ai -- --all", 1, "not a range"},
		{"stats --by colour", 2, "use author"},
		{"stats --json --csv", 2, "one of"},
		{"show nope", 1, "trace sessions lists"},
		{"show ../..", 1, "trace sessions lists"},
		{"sessions extra", 2, "unexpected"},
		{"export", 2, "--format"},
		{"export --format git-ai nope", 1, "not a range"},
	} {
		result := w.Run("trace", strings.Fields(c.args)...)
		assert.Equal(t, c.status, result.Code, c.args)
		assert.Contains(t, result.Stderr, c.says, c.args)
		assert.Equal(t, 1, strings.Count(result.Stderr, "\n"), "%s: %s", c.args, result.Stderr)
		assert.Empty(t, result.Stdout, c.args)
	}
}

func TestNoRecordsGetAHintAndNothingIsWritten(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	w.Write("a.py", code("a", 2))
	w.Commit("Add code")
	before := w.Sh("find . -type f | sort")
	for _, args := range []string{"blame a.py", "why a.py:1", "stats", "stats --json", "sessions", "export --format git-ai", "export --format agent-trace"} {
		assert.Contains(t, w.Must("trace", strings.Fields(args)...).Stderr, "Run trace init", args)
	}
	assert.Equal(t, before, w.Sh("find . -type f | sort"))
	assert.Equal(t, "[]\n", w.Must("trace", "sessions", "--json").Stdout)

	w.Git("init", "-q", "../empty")
	assert.Contains(t, w.At("../empty").Run("trace", "stats").Stderr, "no commits yet")
}

func TestATeammateSeesWhatWasShared(t *testing.T) {
	t.Parallel()
	for level, want := range map[string]string{"attribution": "only the commit record", "evidence": "Now extend the old code"} {
		s := tell(t, "--share", level)
		s.Git("push", "-q")
		mate := s.Clone("mate")
		mate.Must("trace", "sync")
		assert.Contains(t, mate.Must("trace", "why", "old.py:4").Stdout, want)
		ours, theirs := stats(s.World), stats(mate)
		assert.Equal(t, ours["ai_lines_alive"], theirs["ai_lines_alive"])
		if level == "evidence" {
			assert.Equal(t, ours, theirs)
			assert.Regexp(t, `shared +Add a library`, mate.Must("trace", "sessions").Stdout)
			assert.Contains(t, mate.Must("trace", "show", s.first.ID[:8]).Stdout, "The app is written.")
		}
	}
}

func TestWhyRedactsTheLineAndItsCommit(t *testing.T) {
	t.Parallel()
	w, secret := recording(t), "ghp_"+strings.Repeat("x7Kq", 3)+"R2mZ9pLw4VtB8nYc3HdF6sJa"
	fakeclaude.Start(w, "Keep the token").Write("host:8080", "port = 1\ntoken = "+secret+"\n")
	w.Commit("Store " + secret)

	shown := w.Must("trace", "why", "host:8080:2").Stdout
	assert.Contains(t, shown, "host:8080:2\n    token = [CHAINLOOP_TRACE_REDACTED")
	assert.Contains(t, shown, "Keep the token")
	assert.NotContains(t, shown, secret)
}
