package workspace_test

import (
	"io/fs"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/gittest"
	"github.com/trace/trace/tracecore/workspace"
)

func open(t *testing.T, repo gittest.Repo) workspace.Workspace {
	t.Helper()
	w, err := workspace.Open(t.Context(), repo.Root, repo.Env)
	require.NoError(t, err)
	return w
}

func withTracePath(t *testing.T, path string) gittest.Repo {
	t.Helper()
	repo := gittest.New(t)
	repo.Write(".chainloop.yml", "traceStorage: LOCAL\ntracePath: "+path+"\n")
	repo.Write("src/a.txt", "a\n")
	repo.Sh("ln -s ../home escape")
	repo.Commit("base")
	return repo
}

func TestOpenWritesNothingAndWorktreesShare(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit("base")
	repo.Sh("git worktree add -q ../linked && git init -q nested")
	assert.False(t, open(t, repo).Config.Enabled())

	repo.Write(".chainloop.yml", "traceStorage: LOCAL\n")
	linked := open(t, repo.At("../linked"))
	assert.True(t, linked.Config.Enabled())
	assert.Equal(t, repo.Path(".git/chainloop-trace/local-sessions/s1"), linked.EvidenceDir("s1"))
	assert.False(t, open(t, repo.At("nested")).Config.Enabled())
	assert.NoDirExists(t, linked.Dir)
}

func TestATraceDirectoryInTheWorkingTreeIgnoresItself(t *testing.T) {
	t.Parallel()
	repo := withTracePath(t, "var/trace")
	for range 2 {
		w := open(t, repo)
		require.NoError(t, w.Refused)
		_, err := w.Journal().Save([]byte("private"))
		require.NoError(t, err)
		assert.DirExists(t, repo.Path("var/trace/private"))
		assert.Empty(t, repo.Git("status", "--porcelain", "-uall"))
		repo.Git("clean", "-fdxq")
	}
}

func TestACommittedTracePathCannotLeaveItsPlace(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"../elsewhere", "escape/x", "~/x", ".git/hooks", "src", ".", "src/a.txt"} {
		repo := withTracePath(t, path)
		w := open(t, repo)
		require.Error(t, w.Refused, path)
		assert.Equal(t, repo.Path(".git/chainloop-trace"), w.Dir, path)
		assert.Empty(t, repo.Git("status", "--porcelain", "--ignored"), path)
	}
}

func TestAPersonCanAllowAnOutsideTracePath(t *testing.T) {
	t.Parallel()
	repo := withTracePath(t, "../elsewhere")
	require.NoError(t, open(t, repo).AllowTracePath(t.Context(), "../elsewhere"))
	assert.Equal(t, repo.Path("../elsewhere"), open(t, repo).Dir)
}

func TestVersion1StateOpens(t *testing.T) {
	t.Parallel()
	w := workspace.Outside("/work", t.TempDir(), nil)
	require.NoError(t, os.CopyFS(w.Private(), os.DirFS("testdata/v1")))

	clone, err := w.Clone()
	require.NoError(t, err)
	assert.Equal(t, workspace.Clone{TracePath: "/data/trace", SignKey: "/home/dev/.ssh/id_ed25519", ShareEvidence: true, ShareRemote: "origin", TrustAllowlists: true}, clone)
	session, err := w.Session("s1")
	require.NoError(t, err)
	assert.Equal(t, workspace.Session{Wrapped: true, Checkouts: []string{"/home/dev/other"}, Session: agent.Session{
		ID: "s1", Agent: "claude-code", AgentVersion: "2.1.0", Model: "m", Home: "/home/dev/project", Transcript: "/home/dev/s1.jsonl",
		FirstSeen: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Forked: true,
	}}, session)
}

func TestSessionsSurviveABadNeighbour(t *testing.T) {
	t.Parallel()
	w := workspace.Outside("/work", t.TempDir(), nil)
	for i, id := range []string{"z", "../a", "torn", "future"} {
		require.NoError(t, w.SaveSession(workspace.Session{Session: agent.Session{ID: id, FirstSeen: time.Unix(int64(i), 0)}}))
	}
	require.NoError(t, os.WriteFile(w.SessionPath("torn", "session.json"), []byte(`{"ver`), 0o600))
	require.NoError(t, os.WriteFile(w.SessionPath("future", "session.json"), []byte(`{"version":9}`), 0o600))

	require.ErrorIs(t, w.SaveSession(workspace.Session{Session: agent.Session{ID: "future"}}), workspace.ErrNewer)

	sessions, err := w.Sessions()
	require.ErrorContains(t, err, "is damaged")
	require.ErrorContains(t, err, "upgrade Trace")
	require.Len(t, sessions, 2)
	assert.Equal(t, []string{"z", "../a"}, []string{sessions[0].ID, sessions[1].ID})
	_, err = w.Session("unknown")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestAHugeStateFileIsNotRead(t *testing.T) {
	t.Parallel()
	path := t.TempDir() + "/state.json"
	require.NoError(t, workspace.WriteJSON(path, 1))
	require.NoError(t, os.Truncate(path, 257<<20))
	assert.ErrorIs(t, workspace.ReadJSON(path, 1, new(int)), files.ErrTooLarge)
}

func TestSafeName(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "ses_01", workspace.SafeName("ses_01"))
	assert.Equal(t, "a_b-c14cddc0", workspace.SafeName("a/b"))
	assert.Equal(t, "..-5ec1f7e7", workspace.SafeName(".."))
}
