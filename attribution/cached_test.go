package attribution_test

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/attribution/stats"
)

// expectAsUncached blames a file as one run of a command does, and compares it with a reader that keeps nothing.
func (w world) expectAsUncached(path string) attribution.Blame {
	w.T.Helper()
	bare := attribution.OpenBare(w.At(".git").Runner())
	defer bare.Close()
	want, err := bare.Blame(w.T.Context(), "HEAD", path)
	require.NoError(w.T, err)
	repo := attribution.Open(w.ws())
	defer repo.Close()
	got, err := repo.Blame(w.T.Context(), "HEAD", path)
	require.NoError(w.T, err)
	assert.Equal(w.T, want, got)
	assert.ElementsMatch(w.T, bare.Warnings(), repo.Warnings())
	return got
}

// hide takes an object out of the repository until the returned function is called.
func (w world) hide(name string) (restore func()) {
	id := w.Git("rev-parse", name)
	path := w.Path(filepath.Join(".git/objects", id[:2], id[2:]))
	require.NoError(w.T, os.Rename(path, path+".hidden"))
	return func() { require.NoError(w.T, os.Rename(path+".hidden", path)) }
}

func (w world) noteName(rev string) string {
	return w.Git("notes", "--ref=trace", "list", rev)
}

func (w world) editRecord(rev string, edit func(*record.Record)) {
	r, err := record.Parse([]byte(w.Git("notes", "--ref=trace", "show", rev)))
	require.NoError(w.T, err)
	edit(&r)
	data, err := r.Encode()
	require.NoError(w.T, err)
	w.Write(".git/edited", string(data))
	w.Git("notes", "--ref=trace", "add", "-f", "-F", ".git/edited", rev)
}

func TestAKeptBlameServesALaterCommit(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.Sh("GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git -c core.hooksPath=/dev/null commit -q --amend --no-edit")
	w.mixed()
	w.expect("a.py", "uuuu XXX HH")
	w.as("Y").agentAppends("a.py", "last = 1\n")
	w.Commit("last")
	w.hide("main^{tree}")
	repo := w.open()
	assert.Equal(t, "uuuuXXXHHY", blamed(t, repo, "a.py"))
	assert.Empty(t, repo.Warnings(), "the first commit's files were read again")
}

func TestAKeptBlameNoticesWhatChangesIt(t *testing.T) {
	t.Parallel()
	w := squashedOnServer(t)
	require.NoError(t, attribution.Begin(t.Context(), w.ws()))
	all := w.Git("rev-parse", record.NotesRef)
	expect := func(want string) {
		t.Helper()
		for range 2 {
			assert.Equal(t, want, letters(w.expectAsUncached("a.py")))
		}
	}
	w.Git("update-ref", "-d", record.NotesRef)
	expect("uuuuuuuuuuuuu")
	w.Git("update-ref", record.NotesRef, all)
	expect("uuuuuXYYYYXHH")

	vouch := attribution.Vouch{Commit: w.Git("rev-parse", "HEAD~"), Owner: attribution.Owner{Kind: attribution.Human}}
	require.NoError(t, attribution.StoreVouches(t.Context(), w.Runner(), []attribution.Vouch{vouch}))
	expect("HuuuuXYYYYXHH")

	w.Sh("for f in .git/chainloop-trace/private/attribution/cache/blames-1/*; do sed -i.old s/model-1/model-2/ $f; done")
	expect("HuuuuXYYYYXHH")

	w.Git("notes", "--ref=trace", "add", "-m", "{", "HEAD")
	expect("Huuuuuuuuuuuu")
}

func TestOnlyTheLatestBlamesAreKept(t *testing.T) {
	t.Parallel()
	const dir = ".git/chainloop-trace/private/attribution/cache/blames-1/"
	w := newWorld(t, true)
	w.mixed()
	for n := range 300 {
		w.Write(dir+"old-"+strconv.Itoa(n), "")
	}
	w.Sh("touch -t 202001010000 " + dir + "*")
	w.expectAsUncached("a.py")
	kept, err := os.ReadDir(w.Path(dir))
	require.NoError(t, err)
	assert.Len(t, kept, 256)
	assert.True(t, slices.ContainsFunc(kept, func(file os.DirEntry) bool { return !strings.HasPrefix(file.Name(), "old-") }))
}

func TestABlameThatLackedAnObjectIsNotKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.mixed()
	restore := w.hide("main^{tree}")
	w.expectAsUncached("a.py")
	restore()
	w.expectAsUncached("a.py")
}

func TestWhatWasDerivedWithoutABranchIsDerivedAgainAfterItsFetch(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.Git("checkout", "-qb", "feature")
	w.append("a.py", code("unrecorded", 1, 3))
	w.Sh("git -c core.hooksPath=/dev/null commit -qam unrecorded && git reflog expire --expire=all --all")
	w.agentAppends("a.py", "import first\nimport second\n")
	w.Commit("imports")
	server := w.mate("--branch", "main")
	server.Sh("git merge -q --squash origin/feature && git commit -qm 'Add feature'")
	reader := server.mate("--single-branch")
	require.NoError(t, attribution.Begin(t.Context(), reader.ws()))
	aiLines := func() int {
		repo := attribution.Open(reader.ws())
		defer repo.Close()
		history, err := stats.Collect(t.Context(), repo, []string{"HEAD"}, "HEAD", nil)
		require.NoError(t, err)
		return history.Total().AIAdded
	}
	assert.Equal(t, 0, aiLines())
	assert.Equal(t, "uuuuuuuuu", letters(reader.expectAsUncached("a.py")))
	// An editor's reader lives on, and does not ask for the missing object again.
	editor := attribution.Open(reader.ws())
	for range 2 {
		assert.Equal(t, "uuuuuuuuu", blamed(t, editor, "a.py"))
	}
	require.NoError(t, editor.Close())

	reader.Git("fetch", "-q", "origin", "refs/remotes/origin/feature")
	assert.Equal(t, 2, aiLines())
	assert.Equal(t, "uuuuuuuXX", letters(reader.expectAsUncached("a.py")))
}

// catalogued returns a history whose saved catalog holds every record. Each commit changes many files, and every third a.py.
func catalogued(t *testing.T) world {
	w := newWorld(t, true)
	for n := range 10 {
		for _, name := range strings.Fields("0 1 2 3 4 b c d e f & é") {
			w.Write(name+".py", code(fmt.Sprint("v", n, name), 1, 3))
		}
		if n%3 == 0 {
			w.agentAppends("a.py", code(fmt.Sprint("ai", n), 1, 1))
		}
		w.Commit(fmt.Sprint("step ", n))
	}
	return w
}

func (w world) saveCatalogAnew() {
	w.Sh("cd .git/chainloop-trace/private/attribution && rm -rf cache catalog-3")
	_, err := w.open().WorkOf(w.T.Context(), []string{"X"})
	require.NoError(w.T, err)
}

func TestTheCatalogSkipsCommitsWithoutReadingThem(t *testing.T) {
	t.Parallel()
	w := catalogued(t)
	w.saveCatalogAnew()
	w.hide("HEAD~5^{tree}")
	w.expect("a.py", "uuuu XXXX")
}

func TestTheCatalogChangesNoAnswer(t *testing.T) {
	t.Parallel()
	w := catalogued(t)
	entry := func(r *record.Record, path string) *record.File {
		for n := range r.Files {
			if r.Files[n].Path == path {
				return &r.Files[n]
			}
		}
		return nil
	}
	doubted := record.NewOwner("Z", "other", "", "").Doubted(record.ReasonDuringCall)
	w.editRecord("HEAD", func(r *record.Record) {
		entry(r, "1.py").Added[0].Owner = doubted
		entry(r, "a.py").Added[0].Owner = doubted
	})
	// One record leaves out a file that its commit changes, and another claims one that its commit leaves alone.
	w.editRecord("HEAD~6", func(r *record.Record) { r.Files = r.Files[:2] })
	w.editRecord("HEAD~", func(r *record.Record) {
		all := []record.Span{{Start: 1, End: 7, Owner: record.Owner{Kind: record.Human}}}
		r.Files = []record.File{{Path: "a.py", Blob: w.Git("rev-parse", "HEAD~:a.py"), Lines: 7, Added: all}}
	})
	w.saveCatalogAnew()
	for _, path := range []string{"&.py", "é.py", "1.py"} {
		w.expectAsUncached(path)
	}
	ranges := w.expectAsUncached("a.py").Ranges
	assert.Equal(t, doubted, ranges[len(ranges)-1].Owner)

	// The damage is in another file's part, and the catalog is from before it.
	w.Write(".git/edited", strings.Replace(w.Git("cat-file", "blob", w.noteName("HEAD")), `"path":"f.py"`, `"path":".."`, 1))
	w.Git("notes", "--ref=trace", "add", "-f", "-F", ".git/edited", "HEAD")
	ranges = w.expectAsUncached("a.py").Ranges
	assert.Equal(t, record.ReasonDamaged, ranges[len(ranges)-1].Reason)
}

func TestADamagedCatalogIsNotUsed(t *testing.T) {
	t.Parallel()
	w := catalogued(t)
	w.saveCatalogAnew()
	const catalog = ".git/chainloop-trace/private/attribution/catalog-3"
	tag := fmt.Sprintf("%08x,", crc32.ChecksumIEEE([]byte("a.py")))
	require.Contains(t, w.Read(catalog), tag)
	w.Write(catalog, strings.ReplaceAll(w.Read(catalog), tag, "00000000,"))
	w.expectAsUncached("a.py")
}

func TestTheCatalogLeadsPastNoEndOfAShallowClone(t *testing.T) {
	t.Parallel()
	w := catalogued(t)
	for n := range 10 {
		w.Write("other.py", code("other", 0, n))
		w.Commit("other")
	}
	w.saveCatalogAnew()
	end := w.Git("rev-parse", "HEAD~")
	w.hide("HEAD~2")
	w.Write(".git/shallow", end+"\n")
	blame := w.expectAsUncached("a.py")
	require.Len(t, blame.Ranges, 1)
	assert.Equal(t, record.ReasonMissingHistory, blame.Ranges[0].Reason)
}
