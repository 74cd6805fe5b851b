package lessons

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

func list(w tools.World, status string) (all []fields) {
	require.NoError(w.T, json.Unmarshal([]byte(w.Must("trace-lessons", "list", "--json", "--status", status).Stdout), &all))
	return all
}

func TestAddBuildList(t *testing.T) {
	w := newWorld(t)
	const problem = "untracked files stayed and were later deleted"
	w.Must("trace-lessons", "add", "--json", draft(problem))
	slug := list(w, "active")[0]["slug"].(string)
	var built struct{ Lessons map[string]fields }
	require.NoError(t, json.Unmarshal([]byte(w.Read(manifestPath)), &built))
	require.Len(t, built.Lessons, 1)
	for _, entry := range built.Lessons {
		assert.Equal(t, slug, entry["slug"])
		assert.Equal(t, []any{fields{"source": `\bgit stash\b`, "flags": ""}}, entry["commandRegexSources"])
		assert.Contains(t, entry["message"], "## Lesson: A stash leaves new files behind\n"+problem+"\n**Fix**: Pass")
	}
	w.Must("trace-lessons", "doctor")

	for text, reason := range map[string]string{problem: "same content", problem + " too": "near-duplicate of " + slug, "short": "at least 20"} {
		refused := w.Run("trace-lessons", "add", "--json", draft(text))
		assert.Equal(t, 1, refused.Code)
		assert.Contains(t, refused.Stderr, reason)
	}
	assert.Len(t, list(w, "all"), 1)

	w.Must("trace-lessons", "add", "--json", draft("a wholly different trouble with version 1.2.3", "confidence", 0.75))
	assert.Equal(t, 2, strings.Count(w.Must("trace-lessons", "list").Stdout, "personal"))
	assert.Equal(t, 1, w.Run("trace-lessons", "doctor").Code)
	assert.Contains(t, w.With("LESSONS_MIN_CONFIDENCE=0.8").Must("trace-lessons", "build").Stdout, "1 included, 1 excluded")
	assert.NotContains(t, w.Read(manifestPath), "wholly different")
}

func TestScanTranscripts(t *testing.T) {
	w := newWorld(t)
	w.Sh("mkdir logs")
	scan := func(flags ...string) tools.Result {
		return w.Must("trace-lessons", append([]string{"scan", "--path", "logs"}, flags...)...)
	}
	assert.Contains(t, scan().Stderr, "0 new candidates")

	secret := "gh" + "p_" + strings.Repeat("aB3dE6gH9", 2) + "Zy8Xw7Vu6Ts5Rq4Po2"
	for name, text := range map[string]string{"with": strings.Replace(tag, "files", "files and "+secret, 1), "without": "Done."} {
		w.Write("logs/"+name+".jsonl", encode(fields{"type": "assistant", "message": fields{"content": []fields{{"type": "text", "text": text}}}})+"\n")
	}
	w.Sh(`mkdir ../alone && cp "$(command -v trace-lessons)" ../alone`)
	unredacted := w.With("PATH=/nonexistent").Run("../alone/trace-lessons", "scan", "logs")
	assert.Equal(t, 1, unredacted.Code)
	assert.Contains(t, unredacted.Stderr, "trace-redact")

	dry := scan("--tier1-only", "--dry-run").Stdout
	assert.Contains(t, dry, "needs generated files")
	assert.NotContains(t, dry, secret)
	assert.Empty(t, list(w, "all"))

	scan()
	assert.Contains(t, w.Read("../data/scan-state.json"), `"offset":`+w.Sh("wc -c < logs/with.jsonl"))
	assert.Contains(t, scan().Stderr, "Read 0 sources, 2 unchanged")
	assert.Contains(t, scan("--full").Stderr, "Read 2 sources")
	assert.Len(t, list(w, "candidate"), 1)
	assert.Equal(t, 1, w.Run("grep", "-r", secret, "../data").Code, "the secret is stored nowhere")
}

func TestAddsAtOnceAndKillsLoseNothing(t *testing.T) {
	w := newWorld(t)
	reported := make([]bytes.Buffer, 16)
	var group sync.WaitGroup
	for i := range reported {
		add := w.Command(t.Context(), "trace-lessons", "add", "--json", draft(fmt.Sprintf("alpha%[1]d beta%[1]d gamma%[1]d delta%[1]d", i)))
		add.Stdout = &reported[i]
		require.NoError(t, add.Start())
		group.Go(func() {
			if i%2 == 0 {
				assert.NoError(t, add.Wait())
				return
			}
			time.Sleep(time.Duration(i) * time.Millisecond)
			_, _ = add.Process.Kill(), add.Wait()
		})
	}
	group.Wait()
	w.Must("trace-lessons", "build") // fails on a torn file
	served := w.Read(manifestPath)
	for _, out := range reported {
		assert.Contains(t, served, strings.TrimSpace(strings.TrimPrefix(out.String(), "active")))
	}
	assert.GreaterOrEqual(t, len(list(w, "active")), len(reported)/2)
}
