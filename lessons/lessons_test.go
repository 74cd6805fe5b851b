package lessons_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/lessons"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/patch"
)

// team returns a request for a checkout with the given lesson files, and no home folder.
func team(t *testing.T, files ...string) lessons.Request {
	t.Parallel()
	request := lessons.Request{Root: t.TempDir(), StateDir: t.TempDir()}
	require.NoError(t, os.Mkdir(filepath.Join(request.Root, ".lessons"), 0o755))
	for i, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(request.Root, ".lessons", fmt.Sprint(i, ".yaml")), []byte(content), 0o644))
	}
	return request
}

func serve(t *testing.T, request lessons.Request, event agent.Event) lessons.Result {
	request.Event = event
	result, err := lessons.Serve(t.Context(), request)
	require.NoError(t, err)
	return result
}

func TestLateContextAndItsLimit(t *testing.T) {
	request := team(t, "toolNames: [Bash]\nsummary: "+strings.Repeat("é", 5000))
	request.Agent, request.Used = agent.Info{LateContext: true, ContextLimit: 2000}, 500
	call := agent.Call{Canonical: "Bash", Command: "ls"}
	assert.Zero(t, serve(t, request, agent.Event{Kind: agent.BeforeTool, Call: call}))
	result := serve(t, request, agent.Event{Kind: agent.AfterTool, Call: call})
	assert.InDelta(t, 1499.5, len(result.Reply.Context), 0.5)
	assert.True(t, strings.HasSuffix(result.Reply.Context, `<!-- lessonInjection: {"version":1,"injected":["0"],"dropped":[]} -->`))
	assert.Len(t, serve(t, request, agent.Event{Kind: agent.AfterTool, Call: call, Subagent: "child"}).Fired, 1)
}

func TestAPatchIsJudgedByItsAddedLines(t *testing.T) {
	request := team(t, "type: guard\nsummary: no\ntoolNames: [Edit]\npathPatterns: ['*.go']\ncommandPatterns: [panic]")
	for hunk, refusals := range map[string]int{"+panic()": 1, " panic()\n+ok()": 0, "-panic()": 0} {
		edits := patch.Parse("*** Update File: a.txt\n+panic()\n*** Update File: b\n*** Move to: b.go\n"+hunk, "/w")
		call := agent.Call{Tool: "apply_patch", Canonical: "Edit", Edits: edits}
		assert.Len(t, serve(t, request, agent.Event{Kind: agent.BeforeTool, Call: call}).Fired, refusals, hunk)
	}
}

func TestBriefingsFitTheLimit(t *testing.T) {
	var files []string
	for i := range 40 {
		files = append(files, fmt.Sprintf("type: directive\npriority: %d\nsummary: rule %d\nproblem: %s", 1+i/4, i, strings.Repeat("p", 300)))
	}
	request := team(t, files...)
	request.Read = func(emit func(agent.Entry) error) (err error) {
		for i := 0; i < 3000 && err == nil; i++ {
			err = emit(agent.Entry{Stream: agent.MainStream, JSON: fmt.Appendf(nil, `{"type":"user","message":{"content":"turn %d of a rather long conversation"}}`, i)})
		}
		return err
	}
	for _, limit := range []int{100, 400, 1200, 4000} {
		request.Agent.ContextLimit = limit
		assert.LessOrEqual(t, len(serve(t, request, agent.Event{Kind: agent.SessionStart}).Reply.Context), limit)
	}
	assert.Regexp(t, `(?s)## Lesson: rule 36.*- rule 0`, serve(t, request, agent.Event{Kind: agent.SessionStart}).Reply.Context)
	assert.Zero(t, serve(t, request, agent.Event{Kind: agent.BeforeCompact}))
	assert.Regexp(t, `(?s)turn 0 .*turn 2999 of a rather long conversation$`, serve(t, request, agent.Event{Kind: agent.SessionStart, Start: agent.Compact}).Reply.Context)
}

func ExampleServe() {
	root, _ := os.MkdirTemp("", "project")
	defer os.RemoveAll(root)
	_ = os.Mkdir(filepath.Join(root, ".lessons"), 0o755)
	guard := "type: guard\nsummary: Keep new files\ntoolNames: [Bash]\ncommandPatterns: [git clean]\n"
	_ = os.WriteFile(filepath.Join(root, ".lessons", "clean.yaml"), []byte(guard), 0o644)

	event := agent.Event{Kind: agent.BeforeTool, Call: agent.Call{Canonical: "Bash", Command: "git clean -fd"}}
	result, _ := lessons.Serve(context.Background(), lessons.Request{Event: event, Root: root})
	fmt.Println(result.Fired[0].Slug, result.Fired[0].Refused)
	// Output: clean true
}

func TestStartupStartsOneScan(t *testing.T) {
	request := team(t)
	request.Env = []string{"LESSONS_DATA_DIR=" + t.TempDir()}
	request.Scan = []string{"git", "--version"}
	startup := agent.Event{Kind: agent.SessionStart, Start: agent.Startup}
	serve(t, request, startup)

	request.Scan = []string{filepath.Join(request.Root, "missing")}
	serve(t, request, startup) // not due, so the missing program goes unnoticed
	request.StateDir, request.Event = t.TempDir(), startup
	result, err := lessons.Serve(t.Context(), request)
	assert.ErrorContains(t, err, "starting the scan")
	assert.Contains(t, result.Reply.Context, "#lesson")
}

func TestALookupGivesUpWithItsContext(t *testing.T) {
	request := team(t, "type: guard\nsummary: slow\ntoolNames: [Bash]\ncommandPatterns: ['[ab]{900}c']")
	request.Event = agent.Event{Kind: agent.BeforeTool, Call: agent.Call{Canonical: "Bash", Command: strings.Repeat("a", 20000) + "c"}}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	request.StateDir = ""
	result, err := lessons.Serve(ctx, request)
	assert.ErrorContains(t, err, "took too long")
	assert.Zero(t, result)
}
