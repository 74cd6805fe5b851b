package attribution_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/capture"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/gittest"
	"github.com/trace/trace/tracecore/workspace"
)

// TestMain lets git run the test binary as its hooks, through links with their names.
func TestMain(m *testing.M) {
	hook := filepath.Base(os.Args[0])
	if hook != "commit-msg" && hook != "post-commit" {
		os.Exit(m.Run())
	}
	dir, _ := os.Getwd()
	ws, err := workspace.Open(context.Background(), dir, os.Environ())
	if err == nil && hook == "commit-msg" {
		err = attribution.CommitMsg(context.Background(), ws, os.Args[1])
	} else if err == nil {
		err = attribution.PostCommit(context.Background(), ws)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, hook, err)
		os.Exit(1)
	}
}

// world is a recorded checkout. Its own methods are an agent's calls, and gittest's are the person's.
type world struct {
	gittest.Repo
	session string
}

var calls atomic.Int64

// code returns distinct lines.
func code(tag string, from, to int) string {
	var text strings.Builder
	for i := from; i <= to; i++ {
		fmt.Fprintf(&text, "%s_%d = compute(%d)\n", tag, i, i)
	}
	return text.String()
}

// newWorld has a.py with four lines from before recording began.
func newWorld(t testing.TB, hooks bool, initArgs ...string) world {
	t.Helper()
	w := world{gittest.New(t, initArgs...), "X"}
	w.Write("a.py", code("base", 1, 4))
	w.Write(".chainloop.yml", "traceStorage: LOCAL\n")
	w.Commit("base")
	require.NoError(t, attribution.Begin(t.Context(), w.ws()))
	if hooks {
		self, err := os.Executable()
		require.NoError(t, err)
		w.Sh(fmt.Sprintf("mkdir -p .git/hooks && ln -s '%s' .git/hooks/commit-msg && ln -s '%[1]s' .git/hooks/post-commit", self))
		w.Env = w.Env.With("GOCOVERDIR=" + t.TempDir())
	}
	return w
}

func (w world) ws() workspace.Workspace {
	ws, err := workspace.Open(w.T.Context(), w.Root, w.Env)
	require.NoError(w.T, err)
	return ws
}

func (w world) as(session string) world { return world{w.Repo, session} }

func (w world) at(dir string) world { return world{w.At(dir), w.session} }

func (w world) call(call agent.Call, run func()) {
	w.T.Helper()
	call.ID, call.Dir = fmt.Sprint("call-", calls.Add(1)), w.Root
	recorder := capture.Recorder{
		Open:  func(context.Context, string) (workspace.Workspace, bool) { return workspace.Workspace{}, false },
		Calls: func(workspace.Workspace, string, time.Time) ([]agent.Call, error) { return nil, nil },
		Now:   time.Now,
	}
	for _, kind := range []agent.EventKind{agent.BeforeTool, agent.AfterTool} {
		event := agent.Event{Kind: kind, Session: w.session, Home: w.Root, Cwd: w.Root, Model: "model-1", Call: call}
		_, err := recorder.Observe(w.T.Context(), w.ws(), agent.Info{Name: "test-agent"}, event)
		require.NoError(w.T, err)
		if kind == agent.BeforeTool {
			run()
		}
	}
}

func (w world) agentWrites(name, content string) {
	w.T.Helper()
	edit := agent.FileEdit{Path: w.Path(name), Content: &content}
	w.call(agent.Call{Kind: agent.FileCall, Tool: "Write", Edits: []agent.FileEdit{edit}}, func() { w.Write(name, content) })
}

func (w world) agentEdits(name, old, new string) {
	w.T.Helper()
	edit := agent.FileEdit{Path: w.Path(name), Replacements: []agent.Replacement{{Old: old, New: new}}}
	w.call(agent.Call{Kind: agent.FileCall, Tool: "Edit", Edits: []agent.FileEdit{edit}}, func() { w.replace(name, old, new) })
}

func (w world) agentRuns(command string) {
	w.T.Helper()
	w.call(agent.Call{Kind: agent.ShellCall, Tool: "Bash", Command: command}, func() { w.Sh(command) })
}

func (w world) agentAppends(name, text string) { w.agentWrites(name, w.Read(name)+text) }

func (w world) append(name, text string) { w.Write(name, w.Read(name)+text) }

func (w world) replace(name, old, new string) {
	w.T.Helper()
	require.Contains(w.T, w.Read(name), old)
	w.Write(name, strings.Replace(w.Read(name), old, new, 1))
}

func (w world) open() *attribution.Repository {
	repo := attribution.Open(w.ws())
	w.T.Cleanup(func() { assert.NoError(w.T, repo.Close()) })
	return repo
}

// letters has one for each line: the session, H for a person, or u for unknown.
func letters(blame attribution.Blame) string {
	var all string
	for _, r := range blame.Ranges {
		letter := map[attribution.Kind]string{attribution.AI: r.Session, attribution.Human: "H", attribution.Unknown: "u"}[r.Kind]
		all += strings.Repeat(letter, r.End-r.Start+1)
	}
	return all
}

func (w world) expect(name, want string) {
	w.T.Helper()
	blame, err := w.open().Blame(w.T.Context(), "HEAD", name)
	require.NoError(w.T, err)
	assert.Equal(w.T, strings.ReplaceAll(want, " ", ""), letters(blame), name)
}

func (w world) trailer() string {
	return strings.TrimSpace(w.Git("log", "-1", "--format=%(trailers:key=Chainloop-Trace-Sessions,valueonly)"))
}

// mixed commits three lines of X and two of a person on the branch feature.
func (w world) mixed() {
	w.Git("checkout", "-qb", "feature")
	w.agentAppends("a.py", code("ai", 1, 3))
	w.append("a.py", code("mine", 1, 2))
	w.Commit("mixed")
}

// mate returns a clone that records nothing, with our records.
func (w world) mate(args ...string) world {
	require.NoError(w.T, attribution.RecordMissed(w.T.Context(), w.ws()))
	dir := w.T.TempDir()
	w.Git(slices.Concat([]string{"clone", "-q", "--no-local"}, args, []string{w.Root, dir})...)
	mate := w
	mate.Root = dir
	mate.Sh("git fetch -q origin 'refs/notes/*:refs/notes/*'")
	return mate
}
