package attribution_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/tracecore/stream"
	"github.com/trace/trace/tracecore/workspace"
)

func TestTrailer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.as("Y").agentWrites("b.py", code("y", 1, 2))
	w.agentAppends("a.py", code("x", 1, 2))
	w.Git("add", "-A")
	for _, aborted := range []string{"git commit", "git commit -v", "git commit -s", "git commit -m ''", "git -c core.commentChar=% commit", "git commit -t a.py"} {
		assert.Contains(t, w.Sh(aborted+" || echo refused"), "refused", aborted)
	}
	w.Git("commit", "-qm", "only", "a.py")
	assert.Equal(t, "X", w.trailer())
	w.Git("commit", "-q", "--amend", "-m", "both")
	assert.Equal(t, "X, Y", w.trailer())
	w.append("a.py", "mine = 1\n")
	w.Git("commit", "-qam", "mine")
	assert.Empty(t, w.trailer())
}

func TestCommitsAtOnceLoseNoRecord(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	for n := range 4 {
		w.Git("worktree", "add", "-q", fmt.Sprint("../w", n))
		w.at(fmt.Sprint("../w", n)).agentAppends("a.py", code(fmt.Sprint("w", n), 1, 2))
	}
	w.Sh("mkdir -p .git/refs/notes && touch -t 200001010000 .git/refs/notes/trace.lock")
	w.Sh("for n in 0 1 2 3; do git -C ../w$n commit -qam work & done; wait")
	assert.Len(t, strings.Split(w.Git("notes", "--ref=trace", "list"), "\n"), 4)
	for n := range 4 {
		w.at(fmt.Sprint("../w", n)).expect("a.py", "uuuu XX")
	}
}

func emptyStream(t *testing.T) *bytes.Buffer {
	var in bytes.Buffer
	writer := stream.NewWriter(&in)
	require.NoError(t, writer.Header("test-agent", "X"))
	require.NoError(t, writer.Write("future", stream.Warning{Text: "kept"}))
	require.NoError(t, writer.Write(stream.EndType, stream.End{Redaction: &stream.Redaction{}}))
	return &in
}

func changesOf(t *testing.T, w world) (changes stream.Changes) {
	var out bytes.Buffer
	require.NoError(t, attribution.Filter(t.Context(), w.ws(), "", emptyStream(t), &out))
	assert.Contains(t, out.String(), `"future"`)
	assert.NotContains(t, out.String(), "redaction")
	for line := range bytes.Lines(out.Bytes()) {
		if bytes.HasPrefix(line, []byte(`{"type":"changes"`)) {
			require.NoError(t, stream.Record{Line: line}.Decode(&changes))
		}
	}
	return changes
}

func TestLaterCommitRenewsASessionAfterARename(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	w.agentEdits("a.py", code("base", 1, 1), code("ai", 1, 3))
	assert.Equal(t, stream.CodeChanges{GeneratedAdded: 3, GeneratedRemoved: 1}, changesOf(t, w).Code)
	w.Commit("agent")
	w.Sh("git commit -q --amend -m reworded && git mv a.py b.py")
	pushed := w.Commit("rename")
	w.replace("b.py", code("ai", 2, 2), "fixed = 1\n")
	head := w.Commit("fix")

	w.Git("update-ref", "refs/remotes/origin/main", head) // As when an agent skips git's hooks, and we run after its push.
	zero := strings.Repeat("0", 40)
	updates := fmt.Sprintf("(delete) %s refs/heads/old %s\nrefs/tags/v1 %s refs/tags/v1 %[1]s\nrefs/heads/main %[3]s refs/heads/main %[2]s\n", zero, pushed, head)
	push, err := attribution.PrePush(t.Context(), w.ws(), "origin", strings.NewReader(updates))
	require.NoError(t, err)
	assert.Equal(t, attribution.Push{Commits: []string{head}, Sessions: []attribution.PushedSession{{ID: "X", Rev: "refs/heads/main"}}}, push)

	changes := changesOf(t, w)
	assert.Len(t, changes.Commits, 2)
	assert.Equal(t, stream.LineCounts{Added: 3, Removed: 1, AIAdded: 2, AIRemoved: 1, HumanAdded: 1}, changes.Code.LineCounts)
	assert.Equal(t, []stream.LineRange{{Start: 1, End: 1, Attribution: "ai"}, {Start: 2, End: 2, Attribution: "human"}, {Start: 3, End: 3, Attribution: "ai"}}, changes.Code.Files[1].Ranges)
}

func TestFilterOnlyCopiesOutsideGit(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	require.NoError(t, attribution.Filter(t.Context(), workspace.Workspace{}, "", emptyStream(t), &out))
	assert.Equal(t, emptyStream(t).String(), out.String())
}

// pruneAfter returns the sessions whose lines still wait, that many days from now.
func (w world) pruneAfter(t *testing.T, days int) []string {
	t.Helper()
	sessions, err := attribution.Prune(t.Context(), w.ws(), time.Now().AddDate(0, 0, days))
	require.NoError(t, err)
	return sessions
}

func TestPruneKeepsWhatStillWaits(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	w.mixed()
	w.as("Y").agentWrites("waiting.py", code("waiting", 1, 2))
	assert.Equal(t, []string{"Y"}, w.pruneAfter(t, 40))
	contents, err := os.ReadDir(filepath.Join(w.ws().Journal().Dir, "contents"))
	require.NoError(t, err)
	assert.Len(t, contents, 1)
	w.Commit("late")
	w.expect("a.py", "uuuu XXX HH")
	w.expect("waiting.py", "YY")
}

func TestPruneKeepsOnlyWhatAStashHolds(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	w.agentWrites("dropped.py", code("dropped", 1, 2))
	w.agentWrites("stashed.py", code("stashed", 1, 2))
	w.Sh("rm dropped.py && git stash -qu")
	w.pruneAfter(t, 40)
	contents, err := os.ReadDir(filepath.Join(w.ws().Journal().Dir, "contents"))
	require.NoError(t, err)
	assert.Len(t, contents, 1)
	w.Git("stash", "pop", "-q")
	w.Commit("late")
	w.expect("stashed.py", "XX")
}

func TestLargeJournalIsPrunedEarly(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	w.mixed()
	large := filepath.Join(w.ws().Journal().Dir, "contents", "large")
	require.NoError(t, os.WriteFile(large, nil, 0o600))
	w.pruneAfter(t, 4)
	require.NoError(t, os.Truncate(large, 513<<20), "a small journal keeps it")
	w.pruneAfter(t, 5)
	assert.NoFileExists(t, large)
	w.expect("a.py", "uuuu XXX HH")
}
