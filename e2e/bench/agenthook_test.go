package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/trace/trace/e2e/internal/cost"
	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// hookRatio compares the dearer of a call's two hooks with a baseline.
func hookRatio(b *testing.B, s *fakeclaude.Session, rounds int, call func(round int), baseline func() time.Duration) float64 {
	var before, after, base []time.Duration
	for round := range rounds {
		call(round)
		before, after, base = append(before, s.HookCPU["PreToolUse"]), append(after, s.HookCPU["PostToolUse"]), append(base, baseline())
	}
	b.Logf("%v before and %v after, against %v", cost.Median(before), cost.Median(after), cost.Median(base))
	return float64(max(cost.Median(before), cost.Median(after))) / float64(cost.Median(base))
}

func cheapHooks(b *testing.B, w tools.World, s *fakeclaude.Session) {
	empty := cost.EmptyProgram(b)
	for _, kind := range []struct {
		name  string
		limit float64
		call  func(round int)
	}{
		{"file-tool", 3.5, func(i int) { s.Edit("app.py", fmt.Sprintf("value_app_%d = ", i), fmt.Sprintf("edited_%d = ", i)) }},
		{"reading-command", 3, func(int) { s.Sh("grep -c value app.py | wc -l") }},
		{"named-target", 3, func(i int) { s.Sh(fmt.Sprintf("echo 'added = %d' >> app.py", i)) }},
	} {
		b.Run(kind.name, func(b *testing.B) {
			w.Write("app.py", code("app", 200))
			cost.Report(b, hookRatio(b, s, 151, kind.call, empty), kind.limit, "x-empty-program")
		})
	}
}

// The name of this file makes these run first: on ext4 without a journal, creating
// a file costs more for minutes after another benchmark has deleted its 50,000.
func BenchmarkHookSmall(b *testing.B) {
	w := repository(b, smallRepository)
	cheapHooks(b, w, fakeclaude.Start(w, "Work."))
}

func BenchmarkHookLarge(b *testing.B) {
	w := repository(b, largeRepository)
	s := fakeclaude.Start(w, "Work.")
	lengthen(b, s, 70*megabyte)
	cheapHooks(b, w, s)
	b.Run("any-command", func(b *testing.B) {
		w.Write("../generate.sh", "echo \"made = $1\" >> app.py\n")
		call := func(i int) { s.Sh(fmt.Sprint("sh ../generate.sh ", i)) }
		cost.Report(b, hookRatio(b, s, 21, call, func() time.Duration { return measure(w, "git", "status") }), 1.3, "x-git-status")
	})
}
