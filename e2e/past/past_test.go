// Package past tests trace import, trace usage and the figures of trace stats.
package past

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

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

func TestMain(m *testing.M) { os.Exit(tools.Main(m)) }

// request is the price of one reply of a past session.
const request = 0.0045

func code(name string, count int) string {
	text := ""
	for n := range count {
		text += fmt.Sprintf("%s_%d = compute(%d)\n", name, n, n)
	}
	return text
}

func begin(w tools.World, id string) *fakeclaude.Past {
	return &fakeclaude.Past{ID: id, Folder: w.Dir, Model: "claude-sonnet-4-5", Now: time.Now().Add(time.Hour)}
}

func save(w tools.World, s *fakeclaude.Past) {
	w.Write(filepath.Join(w.Home, ".claude", "projects", "p", s.ID+".jsonl"), s.Transcript())
}

func work(w tools.World, s *fakeclaude.Past, prompt, name string, lines int) {
	s.Prompt(prompt)
	s.Create(name, code(strings.TrimSuffix(filepath.Base(name), ".py"), lines))
	w.Write(name, code(strings.TrimSuffix(filepath.Base(name), ".py"), lines))
	s.Now = s.Now.Add(time.Minute)
	w.With("GIT_COMMITTER_DATE=" + s.Now.Format(time.RFC3339)).Commit("Add " + name)
	s.Now = s.Now.Add(time.Minute)
	save(w, s)
}

func figures(w tools.World, args ...string) map[string]any {
	var result map[string]any
	require.NoError(w.T, json.Unmarshal([]byte(w.Must("trace", append([]string{args[0], "--json"}, args[1:]...)...).Stdout), &result))
	return result
}

func TestImportOutlivesTheTranscriptsAndStaysHere(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	secret := "ghp_" + strings.Repeat("aB3dE6gH9", 3) + "x7Qp2Lm5Z"
	work(w, begin(w, "old"), "Add retries. The key is "+secret, "retry.py", 5)
	assert.Contains(t, w.Must("trace", "stats").Stdout, "Nothing is recorded")
	assert.Contains(t, w.Run("trace", "import").Stderr, "trace init")
	assert.Contains(t, w.Must("trace", "import", "--dry-run").Stdout, "5 lines in 1 commit")
	assert.NoDirExists(t, w.Path(".git/chainloop-trace"))

	assert.Contains(t, w.Must("trace", "init", "--claude", "--share", "attribution").Stderr, "trace import")
	assert.Contains(t, w.Must("trace", "import").Stdout, "lower bound")
	assert.Contains(t, w.Must("trace", "import").Stdout, "Nothing is new")
	require.NoError(t, os.RemoveAll(filepath.Join(w.Home, ".claude", "projects")))
	why := w.Must("trace", "why", "retry.py:2").Stdout
	assert.Contains(t, why, "Add retries.")
	assert.Contains(t, why, "replayed")
	assert.Contains(t, w.Must("trace", "sessions").Stdout, "imported")
	assert.Contains(t, w.Must("trace", "show", "HEAD").Stdout, "Add retries.")
	assert.Contains(t, w.Run("trace", "stats", "retry.py").Stderr, "as in -- retry.py")
	assert.EqualValues(t, 5, figures(w, "stats")["replayed_lines_added"])
	assert.Contains(t, w.Must("trace", "report", "--format", "markdown").Stdout, "at least 5 of")
	assert.Empty(t, w.Run("grep", "-rl", secret, ".git").Stdout)
	w.Git("push", "-q")
	assert.NotContains(t, w.Git("ls-remote", "origin"), "replayed")

	w.Must("trace", "import", "--undo")
	assert.Empty(t, w.Run("grep", "-rl", "Add retries", ".git/chainloop-trace").Stdout)
	assert.EqualValues(t, 0, figures(w, "stats")["ai_lines_added"])
}

func TestAnImportThatStoppedHalfwayIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	work(w, begin(w, "old"), "Add retries.", "retry.py", 5)
	w.Must("trace", "init", "--claude")
	w.Must("trace", "import")
	whole := figures(w, "stats")

	// The owners are stored, and the session's copy was being written.
	kept := w.Path(".git/chainloop-trace/private/imported/sessions/old")
	require.DirExists(t, kept)
	require.NoError(t, os.RemoveAll(kept))
	w.Write(filepath.Join(kept, "scratch", "stream.jsonl"), `{"type":`)
	w.Must("trace", "import")
	assert.Equal(t, whole, figures(w, "stats"))
	assert.Contains(t, w.Must("trace", "why", "retry.py:2").Stdout, "Add retries.")
}

func TestImportSaysWhyItProvedNothing(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	w.Must("trace", "init", "--claude")
	s := begin(w, "old")
	s.Create("retry.py", code("retry", 5))
	save(w, s)
	assert.Contains(t, w.Must("trace", "import").Stdout, "there is no commit since then")

	w.Write("retry.py", code("retry", 5))
	later := w.With("GIT_COMMITTER_DATE=" + s.Now.Add(time.Minute).Format(time.RFC3339))
	later.With("GIT_AUTHOR_NAME=Other", "GIT_AUTHOR_EMAIL=other@example.com").Commit("Add retries")
	for range 2 {
		assert.Contains(t, w.Must("trace", "import").Stdout, "Check git config user.email")
	}
}

func TestOwnersFromGitAIAreNewsAndHaveNoConversation(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	w.Write("a.py", code("a", 2))
	w.Commit("Add a.py")
	work(w, begin(w, "old"), "Add retries.", "retry.py", 5)
	w.Must("trace", "init", "--claude")
	w.Must("trace", "import")

	note := "a.py\n  s_2ce06946efc032 1-2\n---\n" +
		`{"schema_version":"authorship/3.0.0","sessions":{"s_2ce06946efc032":{"agent_id":{"tool":"claude","id":"abc","model":"m"}}}}`
	w.Git("notes", "--ref=ai", "add", "-m", note, "HEAD^")
	said := w.Must("trace", "import").Stdout
	assert.Contains(t, said, "2 lines in 1 commit from git-ai")
	assert.NotContains(t, said, "Nothing is new")
	refusal := w.Run("trace", "show", "HEAD^").Stderr
	assert.Contains(t, refusal, "git-ai's notes")
	assert.NotContains(t, refusal, "trace sync")
}

func TestASecondImportWithNoEditToReplaySaysThatNothingIsNew(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	s := begin(w, "old")
	s.Reply(fakeclaude.Fields{"type": "text", "text": "Only talk."})
	save(w, s)
	w.Must("trace", "init", "--claude")
	assert.NotContains(t, w.Must("trace", "import").Stdout, "Nothing is new")
	assert.Contains(t, w.Must("trace", "import").Stdout, "Nothing is new")
}

func TestUninstallKeepsWhatWasForgottenAndTheRetention(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	work(w, begin(w, "old"), "Add retries.", "retry.py", 5)
	w.Must("trace", "init", "--claude", "--retention-days", "7")
	w.Must("trace", "import")
	w.Must("trace", "forget", "--yes", "old")
	w.Must("trace", "import", "--undo")
	assert.Contains(t, w.Must("trace", "uninstall", "--yes").Stderr, "7 days")

	said := w.Must("trace", "init", "--claude").Stderr
	assert.Contains(t, said, "forgotten after day 7")
	assert.NotContains(t, said, "trace import")
}

func TestLinesOfAPathLiveThroughCommitsToOtherPaths(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	s := begin(w, "old")
	work(w, s, "Add retries.", "retry.py", 5)
	work(w, s, "Add a cache.", "cache.py", 3)
	w.Must("trace", "init", "--claude")
	w.Must("trace", "import")
	assert.EqualValues(t, 5, figures(w, "stats", "--", "retry.py")["ai_lines_alive"])
	assert.NotContains(t, w.Must("trace", "stats", "--by", "author").Stdout, "100%", "an import proves no line human")
}

func TestRangesAddUp(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	s := begin(w, "long")
	w.Git("switch", "-qc", "large", "main")
	work(w, s, "First.", "one.py", 50)
	work(w, s, "Second.", "lib/two.py", 50)
	w.Git("switch", "-qc", "small", "main")
	work(w, s, "Third.", "three.py", 1)
	s.Reply(fakeclaude.Fields{"type": "text", "text": "Nothing came of this."})
	save(w, s)
	w.Must("trace", "init", "--claude")
	w.Must("trace", "import")

	assert.InDelta(t, 2*request, figures(w, "stats", "main..large")["commit_cost_usd"], 1e-9)
	small := figures(w, "stats", "main..small")
	assert.InDelta(t, request, small["commit_cost_usd"], 1e-9)
	assert.InDelta(t, request, small["no_commit_cost_usd"], 1e-9)
	assert.InDelta(t, 4*request, small["cost_usd"], 1e-9)
	inFolder := figures(w, "stats", "large", "--", "lib")
	assert.EqualValues(t, 50, inFolder["ai_lines_added"])
	assert.InDelta(t, request, inFolder["commit_cost_usd"], 1e-9)
	assert.EqualValues(t, 0, figures(w, "stats", "--since", s.Now.AddDate(0, 0, 2).Format(time.DateOnly))["commits"])
	assert.Equal(t, 2, w.Run("trace", "stats", "--since", "nonsense").Code)

	other := w.Clone("other")
	other.Write("bot.py", code("bot", 3))
	other.With("GIT_AUTHOR_EMAIL=cursoragent@cursor.com").Commit("Add a file")
	both := figures(w, "stats", "--repo", ".", "--repo", other.Dir)
	assert.EqualValues(t, 1, both["ai_lines_added"])
	assert.EqualValues(t, 3, both["declared_lines_added"])
}

func TestUsageCountsACopiedRequestOnceAndNamesWhatHasNoPrice(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	s := begin(w, "first")
	s.Reply(fakeclaude.Fields{"type": "text", "text": "One."})
	save(w, s)
	s.ID = "resumed"
	s.Model = "model-without-a-price"
	s.Reply(fakeclaude.Fields{"type": "text", "text": "Two."})
	save(w, s)
	outside := w.At(w.Home)
	usage := figures(outside, "usage", "--since", "2 weeks ago")
	assert.EqualValues(t, 2000, usage["input_tokens"])
	assert.EqualValues(t, 1100, usage["unpriced_tokens"])
	assert.InDelta(t, request, usage["cost_usd"], 1e-9)
	assert.Contains(t, outside.Must("trace", "usage", "--by", "model").Stdout, "leaves out 1,100 tokens")

	w.Write(filepath.Join(w.Home, "prices.json"), "{,}")
	assert.Contains(t, outside.With("TRACE_PRICES=prices.json").Must("trace", "usage").Stderr, "prices.json")
	for content, cause := range map[string]string{"": "it is empty", "{\r\n\"version\": 1,\r\n// mine\r\n}": "line 3 is not plain JSON"} {
		w.Write(filepath.Join(w.Home, "prices.json"), content)
		assert.Contains(t, outside.With("TRACE_PRICES=prices.json").Must("trace", "usage").Stderr, cause)
	}
}
