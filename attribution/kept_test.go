package attribution_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"testing"

	gitlib "github.com/go-git/go-git/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/gogit"
	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/tracecore/git"
)

func (w world) goGit() attribution.History {
	opened, err := gitlib.PlainOpen(w.Root)
	require.NoError(w.T, err)
	return gogit.History(opened)
}

func blamed(t *testing.T, repo *attribution.Repository, path string) string {
	blame, err := repo.Blame(t.Context(), "HEAD", path)
	assert.NoError(t, err)
	return letters(blame)
}

func TestAKeptValueSeesNewCommits(t *testing.T) {
	t.Parallel()
	for _, hooks := range []bool{true, false} {
		w := newWorld(t, hooks)
		kept := []*attribution.Repository{w.open()}
		if hooks {
			kept = append(kept, attribution.New(w.goGit()))
		}
		for _, repo := range kept {
			assert.Equal(t, "uuuu", blamed(t, repo, "a.py"))
		}
		w.mixed()
		for _, repo := range kept {
			assert.Equal(t, "uuuuXXXHH", blamed(t, repo, "a.py"))
		}
	}
}

func TestTextThatIsNotSavedIsBlamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	repo, err := attribution.OpenDir(t.Context(), w.Root, w.Env)
	require.NoError(t, err)
	defer repo.Close()
	assert.Equal(t, "uuuu", blamed(t, repo, "a.py"))
	w.agentAppends("a.py", code("ai", 1, 2))
	blame, err := repo.BlameText(t.Context(), "a.py", []byte("typed = 1\n"+w.Read("a.py")))
	require.NoError(t, err)
	assert.Equal(t, "HuuuuXX", letters(blame))
}

func TestOpenDirTellsTheKindsOfFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.mixed()
	bare := t.TempDir()
	_, err := attribution.OpenDir(t.Context(), bare, w.Env)
	require.ErrorIs(t, err, git.ErrNoRepository)

	w.Git("clone", "-q", "--mirror", w.Root, bare)
	repo, err := attribution.OpenDir(t.Context(), bare, w.Env)
	require.NoError(t, err)
	defer repo.Close()
	assert.Equal(t, "uuuuXXXHH", blamed(t, repo, "a.py"))
	_, err = repo.BlameText(t.Context(), "a.py", nil)
	assert.ErrorIs(t, err, attribution.ErrNoWorkingTree)
}

func TestSeveralGoroutinesShareOneValue(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.mixed()
	w.Git("gc", "-q")
	repo := w.open()
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			ctx, cancel := context.WithCancel(t.Context())
			go cancel()
			_, _ = repo.BlameWorkingTree(ctx, "a.py") // It may or may not be in time.
			assert.NoError(t, repo.Walk(t.Context(), nil, func(attribution.Commit) error {
				assert.Equal(t, "uuuuXXXHH", blamed(t, repo, "a.py"))
				return nil
			}))
		})
	}
	readers.Wait()
	assert.Empty(t, repo.Warnings())
}

// failing is a history whose reads fail once, after some have gone well.
type failing struct {
	attribution.History
	after *int
}

var errRead = errors.New("the disk does not answer")

func (f failing) Object(ctx context.Context, id string, limit int64) ([]byte, error) {
	*f.after--
	if *f.after == -1 {
		return nil, errRead
	}
	return f.History.Object(ctx, id, limit)
}

func TestAFailedReadIsNoMissingObject(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.mixed()
	for good := 0; ; good++ {
		left := good
		repo := attribution.New(failing{w.goGit(), &left})
		_, err := repo.Blame(t.Context(), "HEAD", "a.py")
		if left >= 0 {
			require.NoError(t, err)
			require.Greater(t, good, 5)
			return
		}
		require.ErrorIs(t, err, errRead)
		assert.Equal(t, "uuuuXXXHH", blamed(t, repo, "a.py"))
		assert.Empty(t, repo.Warnings())
	}
}

func TestEachCommitNamesWhatIsMissing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	w.Sh("for i in $(seq 120); do echo $i > f$i; done; git add .; git commit -qm Many; echo more >> f1; git commit -qam More")
	w.Sh(`for i in $(seq 120); do id=$(git rev-parse HEAD~1:f$i); rm -f .git/objects/$(echo $id | sed 's|..|&/|'); done`)
	repo := attribution.OpenBare(w.Runner())
	defer repo.Close()
	var counts []int
	require.NoError(t, repo.Walk(t.Context(), nil, func(commit attribution.Commit) error {
		counts = append(counts, len(commit.Missing))
		return nil
	}))
	assert.Equal(t, []int{0, 120, 1}, counts)
	_, err := repo.Blame(t.Context(), "HEAD", "f2")
	missing, _ := errors.AsType[attribution.MissingError](err)
	assert.Equal(t, "f2", missing.Path)
}

func TestGoGitWalksTheRangesThatGitDoes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.mixed()
	w.Sh("git checkout -q main; echo b > b; git add b; git commit -qm B; git checkout -qb both; git merge -q --no-edit feature; git tag -am v1 v1")
	require.NoError(t, attribution.RecordMissed(t.Context(), w.ws()))
	walk := func(repo *attribution.Repository, revs []string) (ids []string, err error) {
		err = repo.Walk(t.Context(), revs, func(commit attribution.Commit) error {
			ids = append(ids, commit.ID+" "+string(commit.Basis))
			return nil
		})
		return ids, err
	}
	for _, revs := range [][]string{nil, {"v1"}, {"main.."}, {"main...feature"}, {"both", "^feature"}, {"HEAD^!"}, {"feature~1..main"}} {
		want, err := walk(w.open(), revs)
		require.NoError(t, err)
		got, err := walk(attribution.New(w.goGit()), revs)
		require.NoError(t, err)
		assert.ElementsMatch(t, want, got, revs)
		if revs == nil {
			assert.Equal(t, []string{want[0], want[3]}, []string{got[0], got[3]}, "parents come first")
		}
	}
	for _, repo := range []*attribution.Repository{w.open(), attribution.New(w.goGit())} {
		_, err := walk(repo, []string{"main..nowhere"})
		assert.ErrorIs(t, err, fs.ErrNotExist)
		assert.ErrorAs(t, err, &attribution.RangeError{})
	}
}

func TestACountIsKeptUntilARecordComes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.mixed()
	revs := []string{"HEAD"}
	count := func() (added int, wasKept bool) {
		wasKept = true
		history, err := stats.Collect(t.Context(), w.open(), revs, "HEAD", func(int) { wasKept = false })
		require.NoError(t, err)
		for _, row := range history.Rows {
			if row.Owner.Kind == attribution.AI {
				added += row.Added
			}
		}
		return added, wasKept
	}
	expect := func(want int, wantKept bool) {
		t.Helper()
		added, wasKept := count()
		assert.Equal(t, want, added)
		assert.Equal(t, wantKept, wasKept)
	}
	expect(3, false)
	expect(3, true)

	require.NoError(t, os.Truncate(w.open().CachePath(t.Context(), revs, "HEAD"), 40))
	expect(3, false)

	w.Git("update-ref", "-d", "refs/notes/trace")
	expect(0, false)
}

func TestALostRecordLeavesNoLineToThePerson(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.mixed()
	w.Git("notes", "--ref", "trace", "remove", "HEAD")
	w.expect("a.py", "uuuu uuu uu")
	w.append("a.py", code("later", 1, 1))
	w.Commit("later")
	w.expect("a.py", "uuuu uuu uu H")
}
