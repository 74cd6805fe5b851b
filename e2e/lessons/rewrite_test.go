package lessons

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

func TestScanOffersWhatAPersonUndid(t *testing.T) {
	t.Parallel()
	source := func(body string) string { return "package load\n\nfunc load() error {\n\t" + body + "\n}\n" }
	const first, agents, persons = "return original()", "panic(failure, twice)", "return wrapped"
	type world = tools.World
	type session = *fakeclaude.Session
	for name, c := range map[string]struct {
		then    func(world, session)
		instead string // "" for no candidate
	}{
		"rewritten after a commit":  {func(w world, _ session) { w.Commit("Agent"); w.Write("load.go", source(persons)); w.Commit("Mine") }, persons},
		"rewritten before a commit": {func(w world, _ session) { w.Write("load.go", source(persons)); w.Commit("Mine") }, persons},
		"rewritten between calls": {func(w world, s session) {
			w.Write("load.go", source(persons))
			s.Edit("load.go", "package load", "package loader")
		}, persons},
		"reverted":           {func(w world, _ session) { w.Commit("Agent"); w.Git("revert", "--no-edit", "HEAD") }, first},
		"thrown away":        {func(w world, _ session) { w.Git("restore", "load.go") }, first},
		"still being edited": {func(w world, _ session) { w.Write("load.go", source("ret")) }, ""},
		"stashed":            {func(w world, _ session) { w.Git("stash") }, ""},
		"formatted": {func(w world, _ session) {
			w.Write("load.go", source("panic(\nfailure,\ntwice,\n)"))
			w.Commit("Format")
		}, ""},
		"left on a branch": {func(w world, _ session) {
			w.Git("switch", "-c", "side")
			w.Commit("Agent")
			w.Git("switch", "-")
		}, ""},
		"rewritten by the agent": {func(w world, s session) { s.Edit("load.go", agents, persons); w.Commit("Agent") }, ""},
		"restored by the agent":  {func(_ world, s session) { s.Sh("git restore load.go") }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := recorded(t)
			w.Write("load.go", source(first))
			w.Commit("Add the loader")
			s := fakeclaude.Start(w, "Change the loader")
			s.Edit("load.go", first, agents)
			c.then(w, s)
			w.Must("trace", "lessons", "scan")
			w.Must("trace", "lessons", "scan", "--full")
			candidates := list(w, "candidate")
			if c.instead == "" {
				require.Empty(t, candidates)
				return
			}
			require.Len(t, candidates, 1)
			assert.Contains(t, candidates[0]["problem"], agents)
			assert.Contains(t, candidates[0]["solution"], c.instead)
			assert.EqualValues(t, 1, candidates[0]["occurrenceCount"])
		})
	}
}
