//go:build unix

package objects

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/tracecore/gittest"
)

// packedHistory returns a repository with chains of deltas, and the content of each of its objects as git gives it.
func packedHistory(t *testing.T) (gittest.Repo, map[string][]byte) {
	t.Helper()
	repo := gittest.New(t)
	random := rand.New(rand.NewPCG(1, 2))
	var script strings.Builder
	var text []string
	for n := range 3000 {
		text = append(text, fmt.Sprintln("line", n, random.Uint64()))
	}
	for n := range 30 {
		text = slices.Insert(text, random.IntN(len(text)), fmt.Sprintln("edit", n))
		content := strings.Join(text, "")
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter A <a@example.com> %d +0000\ndata 0\n", n+1)
		fmt.Fprintf(&script, "M 644 inline empty\ndata 0\nM 644 inline dir/a.txt\ndata %d\n%s\n", len(content), content)
	}
	require.NoError(t, repo.Runner().Run(t.Context(), strings.NewReader(script.String()), nil, "fast-import", "--quiet"))
	git := NewBatch(repo.Runner(), Loose{})
	defer git.Close()
	objects := map[string][]byte{}
	for id := range strings.FieldsSeq(repo.Git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")) {
		data, err := git.Object(t.Context(), id, maxUnpacked)
		require.NoError(t, err)
		objects[id] = data
	}
	return repo, objects
}

func TestPacksAgreeWithGit(t *testing.T) {
	t.Parallel()
	repo, objects := packedHistory(t)
	for _, byOffset := range []string{"true", "false"} {
		repo.Git("-c", "repack.useDeltaBaseOffset="+byOffset, "repack", "-adfq", "--window=2")
		p := packs{dir: repo.Path(".git/objects/pack")}
		for id, want := range objects {
			got := p.object(id, maxUnpacked)
			require.NotEmpty(t, got.kind, id)
			require.Equal(t, string(want), string(got.data), id)
		}
		head := repo.Git("rev-parse", "HEAD")
		assert.Equal(t, "commit", p.object(head, maxUnpacked).kind)
		assert.Empty(t, p.object(head, 10).kind, "above the limit")
		assert.Empty(t, p.object(strings.Repeat("1", 40), maxUnpacked).kind)
		p.close()
	}
}

func TestVersionsThatShareMemoryKeepTheirOwnLines(t *testing.T) {
	t.Parallel()
	repo, objects := packedHistory(t)
	repo.Git("repack", "-adfq", "--window=2")
	git := NewBatch(repo.Runner(), Loose{CommonDir: repo.Path(".git")})
	defer git.Close()
	store := NewStore(git)
	var blobs []string
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(30) {
		blobs = append(blobs, repo.Git("rev-parse", fmt.Sprintf("main~%d:dir/a.txt", n)))
	}
	texts := map[string]lines.Text{}
	for _, blob := range blobs {
		texts[blob], _ = store.LinesAt(t.Context(), "dir/a.txt", blob)
	}
	for n, blob := range blobs[1:] {
		require.Equal(t, lines.Split(objects[blob]), texts[blob])
		change := Change{Path: "dir/a.txt", Old: blobs[n], New: blob}
		lost, gained := differing(objects[change.Old], objects[change.New])
		assert.Equal(t, Difference{Old: lost, New: gained}, store.Differences(t.Context(), []Change{change})[change])
	}
	assert.Zero(t, git.foundByGit)
}

func TestADamagedPackIsLeftToGit(t *testing.T) {
	t.Parallel()
	repo, objects := packedHistory(t)
	repo.Git("repack", "-adfq")
	found, err := filepath.Glob(repo.Path(".git/objects/pack/*.pack"))
	require.NoError(t, err)
	whole, err := os.ReadFile(found[0])
	require.NoError(t, err)
	index, err := os.ReadFile(strings.TrimSuffix(found[0], "pack") + "idx")
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(3, 4))
	refused := 0
	for round := range 60 {
		damaged := &pack{index: index, data: slices.Clone(whole)}
		switch round % 3 {
		case 0:
			damaged.data = damaged.data[:1+random.IntN(len(whole)-1)]
		case 1:
			damaged.index = index[:random.IntN(len(index))]
		default:
			damaged.data[random.IntN(len(whole))] ^= 0x55
		}
		p := packs{listed: true, list: []*pack{damaged}}
		for id, want := range objects {
			got := p.object(id, maxUnpacked)
			if got.kind == "" {
				refused++
			} else {
				require.Equal(t, string(want), string(got.data))
			}
		}
	}
	assert.Positive(t, refused)
}

func TestObjectsAreFoundAfterGitHasRepacked(t *testing.T) {
	t.Parallel()
	repo, objects := packedHistory(t)
	repo.Git("repack", "-adq")
	batch := NewBatch(repo.Runner(), Loose{GitDir: repo.Path(".git"), CommonDir: repo.Path(".git")})
	defer batch.Close()
	batch.packs.open()
	repo.Git("commit", "-q", "--allow-empty", "-m", "More")
	repo.Git("repack", "-adfq")
	for id, want := range objects {
		got, err := batch.Object(t.Context(), id, maxUnpacked)
		require.NoError(t, err)
		require.Equal(t, string(want), string(got))
	}
}
