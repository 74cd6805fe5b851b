package attribution_test

import (
	"io/fs"
	"strings"
	"testing"

	gitlib "github.com/go-git/go-git/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/gogit"
	"github.com/trace/trace/attribution/record"
)

// squashedOnServer returns a clone that has only the squash of a branch, on a main that moved, and the branch's records.
func squashedOnServer(t *testing.T) world {
	w := newWorld(t, true)
	w.mixed()
	w.as("Y").agentEdits("a.py", code("ai", 2, 2), "call(first, second)\n")
	w.agentWrites("b.py", code("more", 1, 2))
	w.Commit("second")
	w.replace("a.py", "first, second", "\n  first,\n  second,\n")
	w.Sh("git mv b.py c.py && git commit -qam third")
	server := w.mate("--branch", "main")
	server.Write("a.py", "top = 0\n"+server.Read("a.py"))
	server.Sh("git commit -qam top && git merge -q --squash origin/feature && git commit -qm 'Add feature'")
	return server.mate()
}

func TestSquashesOfOneFileKeepTheirOwnersWhenReadTogether(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.Git("checkout", "-qb", "feature")
	var tips []string
	for _, session := range []string{"X", "Y", "Z"} {
		w.as(session).agentAppends("a.py", code("by"+session, 1, 3))
		w.Commit("first")
		w.replace("a.py", code("by"+session, 2, 2), code("after"+session, 1, 1))
		w.Commit("second")
		tips = append(tips, w.Git("rev-parse", "HEAD"))
	}
	server := w.mate("--branch", "main")
	for _, tip := range tips {
		server.Sh("git checkout " + tip + " -- a.py && git commit -qm Squashed")
	}
	reader := server.mate("--single-branch")
	repo := reader.open()
	require.NoError(t, repo.Walk(t.Context(), nil, func(attribution.Commit) error { return nil }))
	assert.Equal(t, "uuuuXHXYHYZHZ", blamed(t, repo, "a.py"))
	reader.expect("a.py", "uuuu XHX YHY ZHZ")
}

func TestEveryHistoryGivesTheSameAnswers(t *testing.T) {
	t.Parallel()
	w := squashedOnServer(t)
	opened, err := gitlib.PlainOpen(w.Root)
	require.NoError(t, err)
	bare := attribution.OpenBare(w.At(".git").Runner())
	defer bare.Close()
	for name, repo := range map[string]*attribution.Repository{"git": w.open(), "bare": bare, "go-git": attribution.New(gogit.History(opened))} {
		blame, err := repo.Blame(t.Context(), "main", "a.py")
		require.NoError(t, err, name)
		assert.Equal(t, "uuuuuXYYYYXHH", letters(blame), name)
		assert.True(t, blame.Ranges[len(blame.Ranges)-1].Derived, name)
		blame, err = repo.Blame(t.Context(), "HEAD", "c.py")
		require.NoError(t, err, name)
		assert.Equal(t, "XX", letters(blame), name)
		assert.Equal(t, "model-1", blame.Ranges[0].Model, name)
		assert.Empty(t, repo.Warnings(), name)

		_, err = repo.Blame(t.Context(), "nowhere", "a.py")
		assert.ErrorIs(t, err, fs.ErrNotExist, name)
		_, err = repo.Blame(t.Context(), "HEAD", "b.py")
		assert.ErrorIs(t, err, fs.ErrNotExist, name)
	}
}

func walk(t testing.TB, repo *attribution.Repository, revs ...string) (commits []attribution.Commit) {
	require.NoError(t, repo.Walk(t.Context(), revs, func(c attribution.Commit) error {
		commits = append(commits, c)
		return nil
	}))
	return commits
}

func TestDeriveOnlyFromTrustedRecords(t *testing.T) {
	t.Parallel()
	w := squashedOnServer(t)
	repo := w.open()
	var trusted [][]byte
	for line := range strings.Lines(w.Git("notes", "--ref=trace", "list")) {
		note, err := repo.Note(t.Context(), strings.Fields(line)[1])
		require.NoError(t, err)
		trusted = append(trusted, note)
	}
	require.Len(t, trusted, 3)
	require.Error(t, repo.Trust([][]byte{[]byte("{}")}))
	assert.Equal(t, attribution.Unrecorded, walk(t, repo, "HEAD~..HEAD")[0].Basis)

	require.NoError(t, repo.Trust(trusted))
	squash := walk(t, repo, "HEAD~..HEAD")[0]
	assert.Equal(t, attribution.Derived, squash.Basis)
	assert.Equal(t, []string{"X", "Y"}, squash.Record.Sessions())
}

func TestWalkCheckAndRewrites(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.Write(".gitattributes", "gen/** linguist-generated\n")
	w.Sh("mkdir gen && echo x > gen/api.go && echo x > go.sum && printf '\\0' > logo.png")
	w.mixed()
	w.replace("a.py", code("ai", 2, 2), "better = 1\n")
	fix := w.Commit("fix")
	repo := w.open()
	commits := walk(t, repo)
	require.Len(t, commits, 3)
	mixed := commits[1]
	assert.Equal(t, []record.LeftOut{{Path: "gen/api.go", Reason: "generated"}, {Path: "go.sum", Reason: "lockfile"}, {Path: "logo.png", Reason: "binary"}}, mixed.Record.LeftOut)
	assert.Equal(t, map[string]record.Counts{"X": {Added: 3}}, mixed.Record.Generated)
	assert.NotContains(t, string(mixed.Note), "compute")

	require.NoError(t, repo.Check(t.Context(), mixed.ID, mixed.Record))
	require.ErrorContains(t, repo.Check(t.Context(), fix, mixed.Record), "belongs to")
	hiding := &mixed.Record.Files[1]
	hiding.Added, hiding.Kept[0].End = nil, hiding.Lines
	require.ErrorContains(t, repo.Check(t.Context(), mixed.ID, mixed.Record), "no owner")

	rewrites, err := w.open().Rewrites(t.Context(), []string{"main..feature"})
	require.NoError(t, err)
	require.Len(t, rewrites, 1)
	assert.Equal(t, attribution.Rewrite{Commit: fix, Path: "a.py", Line: 6, Agent: rewrites[0].Agent, Before: code("ai", 2, 2), After: "better = 1\n"}, rewrites[0])
	assert.Equal(t, "X", rewrites[0].Agent.Session)
}

func TestMissingAndDamagedHistory(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.mixed()
	w.as("Y").agentAppends("a.py", "last = 1\n")
	w.Commit("last")
	w.Git("config", "uploadpack.allowFilter", "true")
	w.mate("--depth=1").expect("a.py", "uuuu uuu uu Y")
	w.mate("--filter=blob:limit=1m").expect("a.py", "uuuu XXX HH Y")

	w.Git("notes", "--ref=trace", "add", "-f", "-m", `{"format":`, "HEAD~")
	repo := w.open()
	blame, err := repo.Blame(t.Context(), "HEAD", "a.py")
	require.NoError(t, err)
	assert.Equal(t, "uuuuuuuuuY", letters(blame))
	assert.Len(t, repo.Warnings(), 1)
}

func TestBlameWorkingTree(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.mixed()
	w.Git("mv", "a.py", "b.py")
	w.as("Y").agentAppends("b.py", "next = 1\n")
	w.append("b.py", "typed = 1\n")
	blame, err := w.open().BlameWorkingTree(t.Context(), "b.py")
	require.NoError(t, err)
	assert.Equal(t, "uuuuXXXHHYH", letters(blame))
	assert.Empty(t, blame.Ranges[len(blame.Ranges)-1].Commit)
}

func TestTeammateRebasesBeforeFetchingRecords(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.mixed()
	w.as("Y").agentAppends("a.py", "last = 1\n")
	w.Commit("last")
	mate := w.mate("--branch", "main")
	mate.Git("update-ref", "-d", record.NotesRef)
	require.NoError(t, attribution.Begin(t.Context(), mate.ws()))
	mate.Sh(advanceMain + " && git rebase -q main")
	require.NoError(t, attribution.RecordMissed(t.Context(), mate.ws()))
	mate.expect("a.py", "H uuuu uuu uu u")
	mate.Sh("git fetch -q origin refs/notes/trace:refs/notes/theirs && git notes --ref=trace merge -q theirs")
	mate.expect("a.py", "H uuuu XXX HH Y")
}
