package attribution_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
)

// expectKnownAsBlamed compares the known lines of all files with their blame, and returns how many there are.
func expectKnownAsBlamed(t *testing.T, repo *attribution.Repository, paths ...string) (count int) {
	t.Helper()
	known, err := repo.Surviving(t.Context(), "HEAD", paths, nil)
	require.NoError(t, err)
	got := map[string][]attribution.Range{}
	for _, blame := range known {
		got[blame.Path] = blame.Ranges
	}
	blames, err := repo.BlameAll(t.Context(), "HEAD", paths)
	require.NoError(t, err)
	for _, blame := range blames {
		want := slices.DeleteFunc(blame.Ranges, func(r attribution.Range) bool { return r.Kind == attribution.Unknown })
		assert.ElementsMatch(t, want, got[blame.Path], blame.Path)
		for _, r := range want {
			count += r.End - r.Start + 1
		}
	}
	return count
}

func TestKnownLinesAreFoundWhereverUnrecordedCommitsTakeThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.agentWrites("b.py", code("first", 1, 6)+"\n"+code("second", 1, 6))
	w.Commit("recorded")
	mate := w.mate()
	mate.Write("b.py", "top = 0\n"+mate.Read("b.py"))
	mate.Write("other.py", code("other", 1, 3))
	mate.Commit("in place")
	mate.Git("checkout", "-qb", "side")
	mate.replace("b.py", code("second", 1, 6), "")
	mate.append("a.py", code("second", 1, 6))
	mate.Commit("moved")
	mate.Git("checkout", "-q", "main")
	mate.append("other.py", code("other", 4, 5))
	vouched := mate.Commit("to be vouched for")
	mate.Sh("git merge -q --no-edit side && git mv b.py c.py && git commit -qm renamed")
	// A clock that is far off must not hide the history behind it.
	mate.Sh("echo 'late = 1' >> c.py && GIT_COMMITTER_DATE=2001-01-01T00:00:00Z git commit -qam skewed")
	paths := []string{"a.py", "c.py", "other.py"}
	assert.Equal(t, 13, expectKnownAsBlamed(t, mate.open(), paths...))

	vouch := attribution.Vouch{Commit: vouched, Owner: attribution.Owner{Kind: attribution.Human}}
	require.NoError(t, attribution.StoreVouches(t.Context(), mate.Runner(), []attribution.Vouch{vouch}))
	assert.Equal(t, 15, expectKnownAsBlamed(t, mate.open(), paths...))
}

func TestKnownLinesAreFoundInASquashAndInAShallowClone(t *testing.T) {
	t.Parallel()
	w := squashedOnServer(t)
	assert.Equal(t, 10, expectKnownAsBlamed(t, w.open(), "a.py", "c.py"))

	shallow := w.mate("--depth=1")
	vouch := attribution.Vouch{Commit: w.Git("rev-parse", "HEAD"), Owner: attribution.Owner{Kind: attribution.Human}}
	require.NoError(t, attribution.StoreVouches(t.Context(), shallow.Runner(), []attribution.Vouch{vouch}))
	assert.Equal(t, 15, expectKnownAsBlamed(t, shallow.open(), "a.py", "c.py"))
}

func TestKnownLinesNeedNoFileThatHasNone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	w.agentWrites("b.py", code("ai", 1, 2))
	w.Commit("recorded")
	mate := w.mate()
	for _, tag := range []string{"one", "two", "three"} {
		mate.append("a.py", code(tag, 1, 2))
		mate.Commit(tag)
	}
	mate.hide("HEAD~:a.py")
	repo := mate.open()
	known, err := repo.Surviving(t.Context(), "HEAD", []string{"a.py", "b.py"}, nil)
	require.NoError(t, err)
	require.Len(t, known, 1)
	assert.Equal(t, "XX", letters(known[0]))
	assert.Empty(t, repo.Warnings())
}

func TestAKnownLineThatStaysInPlaceIsKeptThoughABlockLeavesWithItsLike(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	start := "func first() {\n" + code("stay", 1, 4)
	block := code("leave", 1, 4) + "for _, name := range names {\n"
	w.agentWrites("a.go", start+block+"remove(folder, name)\n}\n}\n")
	w.Commit("recorded")
	mate := w.mate()
	mate.Write("a.go", start+"for _, path := range latest() {\nremove(path)\n}\n}\n")
	mate.Write("b.go", "func latest() {\n"+block+"keep(name)\n}\n}\n")
	mate.Commit("moved")
	expectKnownAsBlamed(t, mate.open(), "a.go", "b.go")
}

func TestKnownLinesThatMoveAreFoundThoughAnotherIsSplit(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.agentWrites("b.py", "result = combine(first, second, third, fourth)\n"+code("stay", 1, 2)+code("ai", 1, 3))
	w.Commit("recorded")
	mate := w.mate()
	mate.Write("b.py", "result = combine(\nfirst,\nsecond,\nthird,\nfourth,\n)\n"+code("stay", 1, 2))
	mate.append("a.py", code("ai", 1, 3))
	mate.Commit("split and moved")
	assert.Equal(t, 11, expectKnownAsBlamed(t, mate.open(), "a.py", "b.py"))
}

func TestKnownLinesOutlastATimeInWhichTheirFileIsExcluded(t *testing.T) {
	t.Parallel()
	for _, lost := range []int{0, 1} {
		w := newWorld(t, true)
		w.agentWrites("b.py", code("ai", 1, 4))
		w.Commit("recorded")
		mate := w.mate()
		mate.Write(".gitattributes", "b.py linguist-generated\n")
		mate.Write("b.py", "top = 0\n"+code("ai", 1, 4-lost))
		mate.Commit("excluded")
		mate.Write(".gitattributes", "")
		mate.Commit("counted again")
		assert.Equal(t, 4-lost, expectKnownAsBlamed(t, mate.open(), "b.py"))
	}
}
