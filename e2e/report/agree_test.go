package report_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

type lineRange struct {
	Start, End int
	// Owner is named Attribution in the evidence.
	Owner, Attribution string
}

// perLine spells out ranges, which the views may split differently.
func perLine(ranges []lineRange) (owners []string) {
	for _, r := range ranges {
		for len(owners) < r.End {
			owners = append(owners, "")
		}
		for line := r.Start; line <= r.End; line++ {
			owners[line-1] += r.Owner + r.Attribution
		}
	}
	return owners
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value))
	return value
}

func TestAllViewsAgree(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	want := map[string][]string{
		"parser.txt": {"ai", "ai", "ai", "ai", "human", "human"},
		hostileName:  {"ai", "ai"},
		"notes.txt":  {"human", "human"},
	}

	for path, owners := range want {
		blame := decode[struct{ Ranges []lineRange }](t, h.Must("trace", "blame", "--json", "HEAD", "--", path).Stdout)
		assert.Equal(t, owners, perLine(blame.Ranges), path)
	}

	stats := decode[map[string]any](t, h.Must("trace", "stats", "--json", "base..HEAD").Stdout)
	for key, lines := range map[string]int{"ai_lines_added": 6, "ai_lines_alive": 6, "human_lines_added": 4, "unknown_lines_added": 0} {
		assert.EqualValues(t, lines, stats[key], key)
	}

	page := h.Read(h.report("report.html"))
	assert.Contains(t, page, "6 AI, 4 human, 0 unknown lines")
	data := decode[struct {
		Files []struct {
			Path  string
			Spans []lineRange
		}
	}](t, regexp.MustCompile(`application/json">(.*)</script>`).FindStringSubmatch(page)[1])
	shown := map[string][]string{}
	for _, file := range data.Files {
		shown[file.Path] = perLine(file.Spans)
	}
	assert.Equal(t, want, shown)

	summary := h.Read(h.report("report.md"))
	for _, text := range []string{"60% of the lines whose owner is known (6 of 10). Coverage: 100%", "| Added | 6 | 4 | 0 |", "`parser.txt`, 4 lines: 1–4\n", "`" + hostileName + "`, 2 lines: 1–2\n", "`logo.bin` `binary`"} {
		assert.Contains(t, summary, text)
	}

	var tokens float64
	attested, added := map[string][]string{}, 0
	for _, session := range h.sessions {
		document := h.document(t, session)
		for _, file := range document.Changes.Files {
			attested[file.Path] = perLine(file.Ranges)
		}
		added += document.Changes.AIAdded
		tokens += document.Usage["input_tokens"]
	}
	assert.Equal(t, want, attested)
	assert.Equal(t, 6, added)
	assert.Equal(t, stats["input_tokens"], tokens)
	assert.EqualValues(t, 600, tokens)
	assert.Contains(t, page, "2 sessions, 660 tokens")
}

type document struct {
	Usage   map[string]float64
	Changes struct {
		AIAdded int `json:"ai_lines_added"`
		Files   []struct {
			Path   string
			Ranges []lineRange `json:"line_ranges"`
		}
	} `json:"code_changes"`
}

// document reads the session document of a stored set, which is its statement's first subject.
func (h history) document(t *testing.T, session string) document {
	t.Helper()
	set := filepath.Join(".git", "chainloop-trace", "local-sessions", session)
	statement := decode[struct {
		Subject []struct{ Digest map[string]string }
	}](t, h.Read(filepath.Join(set, "statement.json")))
	return decode[struct{ Data document }](t, h.Read(filepath.Join(set, "materials", "sha256-"+statement.Subject[0].Digest["sha256"]))).Data
}

func TestNothingLeaks(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	h.Write("key-"+h.secret+".txt", "a file whose name is a secret\n")
	h.With("GIT_AUTHOR_NAME=" + h.secret).Commit("Add a key")
	h.World = h.With("CHAINLOOP_TRACE_NO_REDACT=1") // It is for the local store only.
	for _, name := range []string{"report.html", "report.md"} {
		whole := h.Read(h.report(name))
		assert.Contains(t, whole, firstPrompt+" with the token [CHAINLOOP_TRACE_REDACTED:")
		assert.NotContains(t, whole, h.secret)
		assert.NotContains(t, whole, "\x1b")

		bare := h.Read(h.report(name, "--no-conversations"))
		for _, text := range []string{firstPrompt, secondPrompt, "alert(2)", "The parser is written", h.secret} {
			assert.NotContains(t, bare, text)
		}
		assert.Contains(t, bare, "parser.txt")
	}
}

func TestATeammateHasOnlyTheRecords(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	clone := h.Clone("clone")
	clone.Git("fetch", "-q", h.Dir, "refs/notes/trace:refs/notes/trace")
	page := clone.Must("trace", "report", "HEAD~2..HEAD").Stdout
	assert.Contains(t, page, "6 AI, 4 human, 0 unknown lines")
	assert.Contains(t, page, "Only the commit record of this session")
	assert.Contains(t, page, "0 of 2 sessions")
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	for _, c := range []struct {
		args []string
		code int
		said string
	}{
		{[]string{"--out", "kept.html", "nowhere..HEAD"}, 1, "is not a range of commits"},
		{[]string{"--format", "pdf"}, 2, "use html or markdown"},
		{[]string{"--key", "absent.pub"}, 1, "absent.pub"},
	} {
		w.Write("kept.html", "an earlier report")
		result := w.Run("trace", append([]string{"report"}, c.args...)...)
		assert.Equal(t, c.code, result.Code, c.args)
		assert.Contains(t, result.Stderr, c.said)
		assert.Equal(t, 1, strings.Count(result.Stderr, "\n"), result.Stderr)
		assert.Empty(t, result.Stdout)
		assert.Equal(t, "an earlier report", w.Read("kept.html"))
	}

	result := w.Run("trace", "report", "--out", "absent/report.html")
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, "give --out a file that you can write")

	result = w.Must("trace", "report", "--format", "markdown")
	assert.Contains(t, result.Stderr, "Run trace init")
	assert.Contains(t, result.Stdout, "Nothing is recorded about the 1 added line")
	_, err := os.Stat(w.Path(".git/chainloop-trace"))
	assert.ErrorIs(t, err, os.ErrNotExist, "a repository that has not opted in was written to")
}
