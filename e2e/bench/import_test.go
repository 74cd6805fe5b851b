//go:build unix

package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/cost"
	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// longPast makes 300 sessions of about 350 MB, which made 1,300 commits to 100 files.
func longPast(b *testing.B) tools.World {
	const sessions, commits, files, editsPerCommit = 300, 1300, 100, 4
	w := tools.NewWorld(b)
	author, _, _ := strings.Cut(w.Git("var", "GIT_AUTHOR_IDENT"), ">")
	var history strings.Builder
	contents := map[string]string{}
	now := time.Now().AddDate(0, 0, -20)
	n := 0
	for session := range sessions {
		s := &fakeclaude.Past{ID: fmt.Sprint("past", session), Folder: w.Dir, Model: "claude-sonnet-4-5", Now: now}
		for ; n < (session+1)*commits/sessions; n++ {
			s.Prompt("Go on.")
			name := fmt.Sprintf("src/file%d.py", n%files)
			if contents[name] == "" {
				contents[name] = code(fmt.Sprint("start", n), 200) + "END = 1\n"
				s.Create(name, contents[name])
			}
			for edit := range editsPerCommit {
				read := code(fmt.Sprint("read", n, "_", edit), 30)
				read = strings.Repeat(read, 32_000/len(read))
				s.Call("Read", fakeclaude.Fields{"file_path": w.Path(name)}, read, fakeclaude.Fields{"content": read})
				fresh := code(fmt.Sprint("edit", n, "_", edit), 8) + "END = 1\n"
				input := fakeclaude.Fields{"file_path": w.Path(name), "old_string": "END = 1\n", "new_string": fresh}
				s.Call("Edit", input, "Updated.", fakeclaude.Fields{"originalFile": nil})
				contents[name] = strings.Replace(contents[name], "END = 1\n", fresh, 1)
			}
			s.Now = s.Now.Add(time.Minute)
			fmt.Fprintf(&history, "commit refs/heads/past\ncommitter %s> %d +0000\ndata 4\nWork\n", author, s.Now.Unix())
			fmt.Fprintf(&history, "M 100644 inline %s\ndata %d\n%s\n", name, len(contents[name]), contents[name])
		}
		now = s.Now
		w.Write(filepath.Join(w.Home, ".claude", "projects", "p", s.ID+".jsonl"), s.Transcript())
	}
	w.Input(history.String()).Git("fast-import", "--quiet")
	w.Must("trace", "init", "--claude")
	return w
}

func BenchmarkImport(b *testing.B) {
	w := longPast(b)
	redacting := use(w, "sh", "-c", `cat "$HOME"/.claude/projects/p/* | trace-redact >/dev/null`)
	importing := use(w, "sh", "-c", "trace import >../said")
	require.Contains(b, w.Read("../said"), "in 1,300 commits")
	b.Logf("%v against %v, for %s MB", importing.cpu, redacting.cpu, w.Sh(`cat "$HOME"/.claude/projects/p/* | wc -c | sed 's/......$//'`))
	cost.Report(b, float64(importing.cpu)/float64(redacting.cpu), 5, "x-trace-redact")
	cost.Report(b, importing.megabytes, 500, "MB")
}
