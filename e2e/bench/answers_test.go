package bench

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/cost"
	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/rpc"
)

// BenchmarkHover compares waiting times, on a file of 20 commits by 4 sessions.
func BenchmarkHover(b *testing.B) {
	w := repository(b, smallRepository)
	for n := range 4 {
		s := fakeclaude.Start(w, "Extend the app")
		lengthen(b, s, megabyte)
		for step := range 5 {
			s.Write("app.py", w.Read("app.py")+code(fmt.Sprint(n, "_", step), 10))
			w.Commit("Extend the app")
		}
		s.Say("Extended.")
	}
	editor := rpc.Start(w, "lsp", rpc.Object{"capabilities": rpc.Object{}})
	app := editor.Open(w.Path("app.py"), w.Read("app.py"))
	require.Contains(b, editor.Hover(app, 400), "Extended.")
	waited := func(work func()) func() time.Duration {
		return func() time.Duration {
			start := time.Now()
			work()
			return time.Since(start)
		}
	}
	line := 200
	ratio := cost.Ratio(b, 199, waited(func() {
		line++
		editor.Hover(app, line)
	}), waited(func() { w.Git("blame", "app.py") }))
	cost.Report(b, ratio, 0.1, "x-git-blame")
}

// BenchmarkSearch has 350 MB in 70 sessions. The first search builds the index.
func BenchmarkSearch(b *testing.B) {
	w := repository(b, smallRepository)
	var transcripts string
	for n := range 70 {
		s := fakeclaude.Start(w, fmt.Sprint("Work on topic ", n))
		lengthen(b, s, 5*megabyte)
		for turn := range 30 {
			s.Log("user", fakeclaude.Fields{"role": "user", "content": code(fmt.Sprint("prompt", turn), 10)})
			s.Log("assistant", fakeclaude.Fields{"role": "assistant", "content": code(fmt.Sprint("reply", turn), 60)})
		}
		s.Write(fmt.Sprint("topic", n), code(fmt.Sprint(n), 5))
		w.Commit("Add a topic")
		transcripts = filepath.Dir(s.Transcript)
	}
	b.Logf("the first search took %v", measure(w, "trace", "search", "topic"))
	ratio := cost.Ratio(b, 5,
		func() time.Duration { return measure(w, "trace", "search", "topic") },
		// Into /dev/null, grep would stop at the first match.
		func() time.Duration { return measure(w, "sh", "-c", `grep -r topic "$0" >../found`, transcripts) })
	cost.Report(b, ratio, 3, "x-grep")
}
