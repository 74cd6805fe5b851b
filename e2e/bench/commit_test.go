package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/cost"
	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// noise is how far two equal measures are seen to differ.
const noise = 1.1

// aiCommits returns a measure that commits ten more lines of the session at each call.
func aiCommits(w tools.World, s *fakeclaude.Session) func() time.Duration {
	round := 0
	return func() time.Duration {
		round++
		anchor := fmt.Sprintf("value_app_%d = ", round)
		s.Edit("app.py", anchor, code(fmt.Sprint("ai", round), 10)+anchor)
		w.Git("add", "app.py")
		cpu := measure(w, "git", "commit", "-qm", "Change")
		require.Contains(w.T, w.Git("log", "-1", "--format=%B"), s.ID)
		return cpu
	}
}

func plainCommits(w tools.World) func() time.Duration {
	text := code("other", 200)
	return func() time.Duration {
		text += code("more", 10)
		w.Write("other.py", text)
		w.Git("add", "other.py")
		return measure(w, "git", "-c", hooksOff, "commit", "-qm", "Change")
	}
}

func BenchmarkCommit(b *testing.B) {
	for _, size := range []struct {
		files int
		limit float64
	}{{smallRepository, 4}, {largeRepository, 1.5}} {
		b.Run(fmt.Sprint(size.files, "-files"), func(b *testing.B) {
			// In one repository, each hook would also record the plain commit before it.
			w, plain := repository(b, size.files), repository(b, size.files)
			cost.Report(b, cost.Ratio(b, 31, aiCommits(w, fakeclaude.Start(w, "Work.")), plainCommits(plain)), size.limit, "x-hooks-off")
		})
	}
	b.Run("long-past", func(b *testing.B) {
		fresh, old := repository(b, smallRepository), repository(b, smallRepository)
		for i := range 1000 {
			s := fakeclaude.Start(old, "Work.")
			s.Write("past.py", code(fmt.Sprint("past", i), 3))
			s.Fire("SessionEnd", fakeclaude.Fields{"reason": "other"})
		}
		old.Commit("Keep the past")
		long := fakeclaude.Start(old, "Work.")
		lengthen(b, long, 70*megabyte)
		long.Say("Done reading.")
		cost.Report(b, cost.Ratio(b, 41, aiCommits(old, long), aiCommits(fresh, fakeclaude.Start(fresh, "Work."))), noise, "x-fresh-clone")
	})
}
