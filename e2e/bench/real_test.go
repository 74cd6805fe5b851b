package bench

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/cost"
)

// cacheDir holds all that a view keeps for the next one.
const cacheDir = ".git/chainloop-trace/private/attribution/cache"

func BenchmarkRealHistory(b *testing.B) {
	h := newRealHistory(b)
	for _, recorded := range []struct {
		name  string
		oneIn int
	}{{"one-record", realCommits}, {"a-third", 3}, {"all", 1}} {
		b.Run(recorded.name, func(b *testing.B) {
			h.World = h.For(b)
			h.keepRecords(recorded.oneIn)
			h.views(b, recorded.oneIn == realCommits)
			h.firstPushes(b)
		})
	}
}

func (h realHistory) views(b *testing.B, fewRecords bool) {
	latest := h.Git("rev-list", "-1", "--skip=1000", "HEAD") + "..HEAD"
	numstat := []string{"log", "--numstat", latest}
	type view struct {
		name      string
		ours, git []string
		limit     float64
		again     bool
	}
	views := []view{
		{"blame-busy-file", []string{"blame", h.busy}, []string{"blame", h.busy}, 1.5, false},
		{"blame-usual-file", []string{"blame", h.usual}, []string{"blame", h.usual}, 1.5, false},
		{"blame-busy-file-again", []string{"blame", h.busy}, []string{"blame", h.busy}, 1.5, true},
		{"stats", []string{"stats", latest}, numstat, 1, false},
		{"stats-again", []string{"stats", latest}, numstat, 0.2, true},
		{"report", []string{"report", "--out", "../report.html", latest}, numstat, 2, false},
	}
	if fewRecords {
		views = append(views, view{"export", []string{"export", "--format", "agent-trace", latest}, numstat, 0.2, false})
	}
	for _, v := range views {
		b.Run(v.name, func(b *testing.B) {
			w := h.For(b)
			ours := func() time.Duration {
				if !v.again {
					require.NoError(b, os.RemoveAll(w.Path(cacheDir)))
				}
				return measure(w, "trace", v.ours...)
			}
			cost.Report(b, cost.Ratio(b, 3, ours, func() time.Duration { return measure(w, "git", v.git...) }), v.limit, "x-git")
		})
	}
}

func (h realHistory) firstPushes(b *testing.B) {
	for _, what := range []string{"HEAD", "--tags"} {
		b.Run("first-push-of-"+what, func(b *testing.B) {
			w := h.For(b)
			push := func(options ...string) func() time.Duration {
				return func() time.Duration {
					w.Sh("rm -rf ../new.git " + cacheDir + " && git init -q --bare ../new.git")
					return measure(w, "git", slices.Concat(options, []string{"push", "-q", "../new.git", what})...)
				}
			}
			cost.Report(b, cost.Ratio(b, 1, push(), push("-c", hooksOff)), 3, "x-hooks-off")
		})
	}
}
