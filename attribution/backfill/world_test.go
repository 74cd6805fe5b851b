package backfill_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/backfill"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/gittest"
	"github.com/trace/trace/tracecore/past"
	"github.com/trace/trace/tracecore/workspace"
)

// world is a repository with one old session, whose calls the test lists.
type world struct {
	gittest.Repo
	t     *testing.T
	now   time.Time
	calls []agent.PastCall
	said  []agent.Message
	reads int
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Repo: gittest.New(t), t: t, now: time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)}
	w.Write("README", "A project\n")
	w.commit()
	return w
}

// provider reads the world's session.
type provider struct {
	agent.Provider
	w *world
}

func (provider) Info() agent.Info { return agent.Info{Name: "claude-code", ExportName: "claude"} }

func (p provider) Locate(agent.Session, tracecore.Env) ([]agent.Source, error) {
	return []agent.Source{{Path: p.w.Path("../transcript")}}, nil
}

func (p provider) PastCalls(context.Context, agent.Transcript) ([]agent.PastCall, error) {
	p.w.reads++
	return p.w.calls, nil
}

func (p provider) Read(_ context.Context, _ agent.Transcript, emit func(agent.Entry) error) (agent.Summary, error) {
	var err error
	for _, message := range p.w.said {
		data, _ := agent.Marshal(message)
		err = errors.Join(err, emit(agent.Entry{Stream: agent.MainStream, JSON: data}))
	}
	return agent.Summary{}, err
}

// agentReads shows the model a file, with line numbers.
func (w *world) agentReads(name string) {
	w.now = w.now.Add(time.Minute)
	numbered := ""
	for n, line := range strings.Split(w.Read(name), "\n") {
		numbered += fmt.Sprintf("%6d\t%s\n", n+1, line)
	}
	id := fmt.Sprint("read", len(w.said))
	use := agent.Block{Type: agent.ToolUseBlock, ID: id, Name: "Read", Input: fmt.Appendf(nil, `{"path":%q}`, name)}
	result := agent.Block{Type: agent.ToolResultBlock, ToolUseID: id, Content: agent.Blocks{{Type: agent.TextBlock, Text: numbered}}}
	w.said = append(w.said,
		agent.Message{Type: agent.Assistant, Timestamp: w.now, Body: agent.Body{Content: agent.Blocks{use}}},
		agent.Message{Type: agent.User, Timestamp: w.now, Body: agent.Body{Content: agent.Blocks{result}}})
}

func (w *world) call(call agent.PastCall) {
	w.now = w.now.Add(time.Minute)
	call.Asked = w.now
	call.ID = fmt.Sprint("call", len(w.calls))
	w.calls = append(w.calls, call)
	w.Write("../transcript", strings.Repeat("x", len(w.calls)))
}

func (w *world) edit(e agent.FileEdit, hunks ...agent.Hunk) {
	e.Path = w.Path(e.Path)
	w.call(agent.PastCall{Call: agent.Call{Kind: agent.FileCall, Edits: []agent.FileEdit{e}}, Hunks: hunks})
}

func (w *world) agentWrites(name, content string) {
	w.edit(agent.FileEdit{Path: name, Content: &content})
	w.Write(name, content)
}

// agentReplaces leaves no original in the transcript, as for a large file.
func (w *world) agentReplaces(name, old, fresh string, hunks ...agent.Hunk) {
	w.edit(agent.FileEdit{Path: name, Replacements: []agent.Replacement{{Old: old, New: fresh}}}, hunks...)
	w.Write(name, strings.Replace(w.Read(name), old, fresh, 1))
}

func (w *world) commit(flags ...string) string {
	w.now = w.now.Add(time.Minute)
	w.Env = w.Env.With("GIT_COMMITTER_DATE="+w.now.Format(time.RFC3339), "GIT_AUTHOR_DATE="+w.now.Format(time.RFC3339))
	w.Git("add", "-A")
	w.Git(append([]string{"commit", "-q", "-m", "Work"}, flags...)...)
	return w.Git("rev-parse", "HEAD")
}

func (w *world) workspace() workspace.Workspace {
	ws, err := workspace.Open(w.t.Context(), w.Root, w.Env)
	require.NoError(w.t, err)
	return ws
}

func (w *world) sessions() []past.Session {
	return []past.Session{{Session: agent.Session{ID: "old", Agent: "claude-code", Home: w.Root}, Provider: provider{w: w}}}
}

func (w *world) run(options backfill.Options) backfill.Result {
	options.Sessions = w.sessions()
	options.Providers = []agent.Provider{provider{w: w}}
	result, err := backfill.Run(w.t.Context(), w.workspace(), options)
	require.NoError(w.t, err)
	return result
}

func (w *world) blame(path string) []attribution.Range {
	repository := attribution.Open(w.workspace())
	defer repository.Close()
	blame, err := repository.Blame(w.t.Context(), "HEAD", path)
	require.NoError(w.t, err)
	return blame.Ranges
}

// owners has the first letter of each line's owner.
func (w *world) owners(path string) string {
	letters := ""
	for _, r := range w.blame(path) {
		letters += strings.Repeat(string(r.Kind[0]), r.End-r.Start+1)
	}
	return letters
}

func (w *world) imported(path string) string {
	w.run(backfill.Options{})
	return w.owners(path)
}

func code(name string, count int) string {
	text := ""
	for n := range count {
		text += fmt.Sprintf("%s_%d = compute(%d)\n", name, n, n)
	}
	return text
}
