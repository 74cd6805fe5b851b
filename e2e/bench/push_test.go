//go:build unix

package bench

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/cost"
	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// usage is the CPU time of a process tree, and the peak memory of its largest process.
type usage struct {
	cpu       time.Duration
	megabytes float64
}

func use(w tools.World, program string, args ...string) usage {
	var printed strings.Builder
	cmd := w.Command(w.T.Context(), cost.Install(w.T, "./peak"), append([]string{program}, args...)...)
	cmd.Stdout = &printed
	cpu := cost.CPU(w.T, cmd)
	peak, err := strconv.ParseFloat(strings.TrimSpace(printed.String()), 64)
	require.NoError(w.T, err)
	return usage{cpu: cpu, megabytes: peak / 1e6}
}

// turnAndPush has the agent commit one more file, and measures the push.
func turnAndPush(w tools.World, s *fakeclaude.Session, name string) usage {
	s.Prompt("Add " + name)
	s.Write(name, code(strings.TrimSuffix(name, ".py"), 20))
	s.Say("Added.")
	return commitAndPush(w, s, name)
}

func commitAndPush(w tools.World, s *fakeclaude.Session, name string) usage {
	head := w.Commit("Add " + name)
	used := use(w, "git", "push", "-q")
	require.Contains(w.T, w.Read(".git/chainloop-trace/local-sessions/"+s.ID+"/statement.json"), head)
	return used
}

func longSession(b *testing.B, size int) (tools.World, *fakeclaude.Session) {
	w := repository(b, smallRepository)
	s := fakeclaude.Start(w, "Work.")
	lengthen(b, s, size)
	return w, s
}

func BenchmarkPush(b *testing.B) {
	for name, turnsEnd := range map[string]bool{"second-of-100MB": true, "second-of-100MB-in-one-turn": false} {
		b.Run(name, func(b *testing.B) {
			w, s := longSession(b, 100*megabyte)
			push := func(file string) time.Duration {
				if turnsEnd {
					return turnAndPush(w, s, file).cpu
				}
				s.Write(file, code(strings.TrimSuffix(file, ".py"), 20))
				return commitAndPush(w, s, file).cpu
			}
			first := push("first.py")
			var later []time.Duration
			for i := range 3 {
				later = append(later, push(fmt.Sprint("later", i, ".py")))
			}
			b.Logf("%v against %v", later, first)
			cost.Report(b, float64(max(later[0], cost.Median(later)))/float64(first), 0.25, "x-first-push")
		})
	}
	b.Run("memory-at-300MB", func(b *testing.B) {
		w, s := longSession(b, 300*megabyte)
		cost.Report(b, turnAndPush(w, s, "first.py").megabytes, 200, "MB")
	})
}

// BenchmarkTenTimes shows that ten times the input costs at most ten times the time and the memory.
func BenchmarkTenTimes(b *testing.B) {
	for _, input := range []struct {
		name  string
		usual int
		run   func(b *testing.B, size int) usage
	}{
		{"session", 5 * megabyte, func(b *testing.B, size int) usage {
			w, s := longSession(b, size)
			return turnAndPush(w, s, "first.py")
		}},
		{"file", 2000, commitOfLines},
		{"history", 50, blameOfCommits},
	} {
		b.Run(input.name, func(b *testing.B) {
			usual, large := input.run(b, input.usual), input.run(b, 10*input.usual)
			b.Logf("%v and %.0f MB, against %v and %.0f MB", large.cpu, large.megabytes, usual.cpu, usual.megabytes)
			cost.Report(b, float64(large.cpu)/float64(usual.cpu), 10*noise, "x-time")
			cost.Report(b, large.megabytes/usual.megabytes, 10, "x-memory")
		})
	}
}

// commitOfLines commits a file of the agent's, in which a person has changed every tenth line.
func commitOfLines(b *testing.B, lines int) usage {
	w := repository(b, smallRepository)
	fakeclaude.Start(w, "Work.").Write("long.py", code("long", lines))
	w.Write("long.py", strings.ReplaceAll(code("long", lines), "0 = compute", "0 = by_hand"))
	w.Git("add", "-A")
	return use(w, "git", "commit", "-qm", "Add a long file")
}

func blameOfCommits(b *testing.B, commits int) usage {
	w := repository(b, smallRepository)
	s := fakeclaude.Start(w, "Work.")
	for i := range commits {
		lines := strings.SplitAfter(w.Read("app.py"), "\n")
		s.Edit("app.py", lines[i%50], fmt.Sprintf("revised_%d = True\n", i))
		w.Git("commit", "-qam", "Revise")
	}
	return use(w, "trace", "blame", "--json", "app.py")
}
