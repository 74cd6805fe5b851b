// Package bench holds the benchmarks of the installed tools. Run it with make bench.
package bench

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/cost"
	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

const (
	smallRepository = 100
	largeRepository = 50_000
	megabyte        = 1 << 20
)

func TestMain(m *testing.M) { os.Exit(tools.Main(m)) }

func code(tag string, lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "value_%s_%d = compute(%d, limit=%d)\n", tag, i, i, i*7+3)
	}
	return text.String()
}

// repository is a pushed, recording checkout with app.py and that many other files.
func repository(b *testing.B, files int) tools.World {
	w := tools.NewWorld(b)
	var stream strings.Builder
	fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter Dev <dev@example.com> %d +0000\ndata 4\nFill\nfrom refs/heads/main^0\n", time.Now().Unix())
	for i := range files {
		text := code(fmt.Sprint(i), 5)
		fmt.Fprintf(&stream, "M 644 inline src/%d/%d.py\ndata %d\n%s\n", i/100, i, len(text), text)
	}
	w.Input(stream.String()).Git("fast-import", "--quiet")
	w.Git("reset", "-q", "--hard")
	w.Git("config", "maintenance.auto", "true") // Git's default, which the test world switches off.
	w.Write("app.py", code("app", 200))
	w.Must("trace", "init", "--claude")
	w.Commit("Set up trace")
	w.Git("push", "-q")
	// Git rereads every file that is as new as its index.
	time.Sleep(1100 * time.Millisecond)
	w.Git("status")
	return w
}

func measure(w tools.World, program string, args ...string) time.Duration {
	return cost.CPU(w.T, w.Command(w.T.Context(), program, args...))
}

// lengthen adds about that many bytes to a transcript: Go's own source code, read 16 kB at a time.
func lengthen(b *testing.B, s *fakeclaude.Session, size int) {
	goroot := strings.TrimSpace(output(b, "go", "env", "GOROOT"))
	for pass, written := 0, 0; written < size; pass++ {
		require.NoError(b, filepath.WalkDir(filepath.Join(goroot, "src")+"/", func(path string, _ fs.DirEntry, err error) error {
			if err != nil || written >= size || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, _ := os.ReadFile(path)
			for text := string(source); text != "" && written < size; {
				part := text[:min(len(text), 16<<10)]
				text, written = text[len(part):], written+len(part)+len(part)/8+700
				s.Result(s.Ask("Read", fakeclaude.Fields{"file_path": path}), fmt.Sprint(pass, "\n", part), false)
			}
			return nil
		}))
	}
}

func output(b *testing.B, program string, args ...string) string {
	out, err := exec.Command(program, args...).Output()
	require.NoError(b, err)
	return string(out)
}
