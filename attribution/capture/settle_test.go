package capture

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

var (
	prompt  = agent.Event{Kind: agent.Prompt}
	turnEnd = agent.Event{Kind: agent.TurnEnd}
	ownTool = Origin{Agent: "test", Session: "s1"}
)

func TestUnclosedCallsAreOpenUntilTheNextPrompt(t *testing.T) {
	s := newSession(t)
	s.listed = []agent.Call{s.begin(shellCall("./gen > b")), s.begin(fileCall(s.replacing("a", "1", "x")))}
	s.Sh("printf 'x\\n2\\n3\\n' > a; echo x > b")
	s.fire(turnEnd)
	s.Sh("echo y >> b")
	s.fire(prompt)
	s.Sh("echo mine >> b")
	s.checkpoint(Origin{})
	s.fire(agent.Event{Kind: agent.SessionEnd})
	s.expect("all a: 1 2 3 -> x 2 3", "traced b: () -> x", "traced b: x -> x y")
	assert.Empty(t, s.stateFiles())
}

func TestFileCallThatIsReportedBeforeItsEdit(t *testing.T) {
	s := newSession(t)
	call := s.begin(fileCall(s.replacing("a", "1", "x")))
	call.Background = true
	s.end(call)
	s.checkpoint(Origin{})
	s.expect()
	s.Write("a", "x\n2\n3\nmine\n")
	s.checkpoint(Origin{})
	s.fire(prompt)
	s.expect("all a: 1 2 3 -> x 2 3")
}

func TestOpenCallMayHaveWrittenBeforeAnotherCall(t *testing.T) {
	s := newSession(t)
	s.end(s.begin(agent.Call{Kind: agent.ShellCall, Command: "./gen", Background: true}))
	s.Write("b", "x\n")
	s.write("b", "x\ny\n")
	s.checkpoint(Origin{})
	s.fire(prompt)
	s.expect("all b: x -> x y", "late traced b: () -> x")
}

func TestBackgroundClaimEnds(t *testing.T) {
	t.Parallel()
	for name, notice := range map[string]bool{"at its notice": true, "at the next prompt": false} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			s.Sh("git clone -q . ../clone")
			call := s.begin(agent.Call{Kind: agent.ShellCall, Command: "./gen > b 2> ../clone/log", Background: true})
			s.end(call)
			s.Sh("echo x > b; echo mine >> a")
			s.fire(agent.Event{Kind: agent.Prompt, Finished: []string{"another"}})
			s.Sh("echo y >> b; echo z > ../clone/log")
			end := prompt
			if notice {
				end.Finished = []string{call.ID}
			}
			s.fire(end)
			s.Sh("echo mine >> b")
			s.checkpoint(ownTool)
			s.expect("traced b: () -> x", "traced a: 1 2 3 -> 1 2 3 mine", "traced b: x -> x y")
			assert.Equal(t, []string{"traced log: () -> z"}, s.changes(s.open("../clone")))
		})
	}
}

func TestClosingHookAfterTheNextPrompt(t *testing.T) {
	s := newSession(t)
	call := s.begin(shellCall("./gen"))
	child := agent.Event{Kind: agent.BeforeTool, Subagent: "child", Call: shellCall("seq 1 > c")}
	s.fire(child)
	s.fire(prompt)
	s.Sh("echo x > b; seq 1 > c")
	child.Kind = agent.AfterTool
	s.fire(child)
	s.end(call)
	s.expect("traced c: () -> 1", "traced b: () -> x", "late traced c: () -> 1")
}

func TestFileCallThatNoHookSaw(t *testing.T) {
	s := newSession(t)
	s.fire(prompt)
	seen := s.begin(fileCall(s.writing("c", "seen\n")))
	s.Write("c", "seen\n")
	s.end(seen)
	s.Sh("printf 'x\\n2\\n3\\nmine\\n' > a; printf 'y\\nmine\\n' > b")
	s.listed = []agent.Call{seen, fileCall(s.replacing("a", "1", "x"), s.writing("b", "y\n")), fileCall(seen.Edits...)}
	s.listed[1].ID, s.listed[2].ID = "unseen", "seen under another id"
	s.checkpoint(Origin{})
	s.fire(turnEnd)
	s.expect("all c: () -> seen", "all a: 1 2 3 mine -> x 2 3 mine", "doubt b: () -> y")
	assert.Empty(t, s.stateFiles())
}

func TestATranscriptIsSearchedAgainOnlyIfItHasChanged(t *testing.T) {
	s := newSession(t)
	stamp := "one call"
	searches := 0
	var failure error
	s.recorder.Stamp = func(workspace.Workspace, string) string { return stamp }
	s.recorder.Calls = func(workspace.Workspace, string, time.Time) ([]agent.Call, error) {
		searches++
		return s.listed, failure
	}
	unseen := func(name string) {
		s.Write(name, "x\n")
		call := fileCall(s.writing(name, "x\n"))
		call.ID = name
		s.listed = append(s.listed, call)
	}
	s.fire(prompt)
	unseen("b")
	s.checkpoint(Origin{})
	s.checkpoint(Origin{})
	assert.Equal(t, 1, searches)

	unseen("c")
	stamp = "two calls"
	failure = errors.New("a part cannot be read")
	require.ErrorIs(t, s.recorder.Checkpoint(t.Context(), s.home, Origin{}), failure)
	failure = nil
	s.checkpoint(Origin{})
	assert.Equal(t, 3, searches, "a search that failed is repeated")

	stamp = ""
	s.checkpoint(Origin{})
	s.checkpoint(Origin{})
	assert.Equal(t, 5, searches, "without a stamp, nothing is known")
	s.expect("doubt b: () -> x", "doubt c: () -> x")
}

func TestCheckpointInsideACall(t *testing.T) {
	s := newSession(t)
	call := s.begin(shellCall("./gen && git commit -am x && ./gen"))
	s.Sh("echo x >> a")
	s.checkpoint(Origin{})
	s.checkpoint(ownTool)
	s.Commit("x")
	s.checkpoint(Origin{Agent: "test", Call: call.ID})
	s.expect("traced a: 1 2 3 -> 1 2 3 x")
	s.Sh("echo y >> a")
	s.end(call)
	s.expect("traced a: 1 2 3 -> 1 2 3 x", "traced a: 1 2 3 x -> 1 2 3 x y")
}

func TestCheckpointInAWorktreeThatTheCallMade(t *testing.T) {
	s := newSession(t)
	s.begin(shellCall("git worktree add ../w && cd ../w && echo x >> a && git commit -am x"))
	s.Sh("git worktree add -q ../w && echo x >> ../w/a")
	s.home = s.open("../w")
	s.checkpoint(ownTool)
	s.expect("traced a: 1 2 3 -> 1 2 3 x")
}

func TestRefusedCallLeavesOtherLinesToThePerson(t *testing.T) {
	s := newSession(t)
	refused := s.begin(shellCall("./gen && git commit -am x"))
	refused.Refused = true
	s.listed = []agent.Call{refused}
	s.Sh("echo mine >> a")
	// A command that the person types into the agent carries its marks.
	s.checkpoint(ownTool)
	s.expect("only-traced a: 1 2 3 -> 1 2 3 mine")
	assert.True(t, s.facts(s.home)[0].Refused)
	assert.Empty(t, s.stateFiles())
}

func TestCheckpointWithNothingOpenDoesNothing(t *testing.T) {
	s := newSession(t)
	s.home.Env = s.Env.With("PATH=")
	s.recorder.Calls = func(workspace.Workspace, string, time.Time) ([]agent.Call, error) { return nil, assert.AnError }
	s.checkpoint(ownTool)
	assert.NoDirExists(t, s.home.Dir)
}

func TestStaleStateIsPruned(t *testing.T) {
	s := newSession(t)
	s.begin(fileCall(s.writing("a", "")))
	stale, _ := files.Within(s.Root, s.stateFiles()[0])
	s.age(stale, opencall.StaleAfter+time.Hour)
	s.begin(fileCall(s.writing("b", "")))
	s.other().fire(agent.Event{Kind: agent.SessionStart})
	assert.Len(t, s.stateFiles(), 1)
	assert.NoFileExists(t, s.Path(stale))
}

func TestUnreadableStateIsReported(t *testing.T) {
	s := newSession(t)
	for content, message := range map[string]string{`{"version":`: "damaged", `{"version":2}`: "upgrade Trace"} {
		s.begin(shellCall("./gen"))
		path := s.stateFiles()[0]
		require.NoError(t, os.WriteFile(path, []byte(content), files.PrivateFile))
		assert.ErrorContains(t, s.recorder.Checkpoint(t.Context(), s.home, ownTool), message)
		_ = os.Remove(path)
	}
}

func TestStoredStateOfVersion1(t *testing.T) {
	s := newSession(t)
	for _, name := range []string{"v1.call", "v1.turn"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		require.NoError(t, err)
		text := strings.NewReplacer("ROOT", filepath.ToSlash(s.Root), "HEAD", s.Git("rev-parse", "HEAD")).Replace(string(data))
		require.NoError(t, files.WriteAtomic(s.home.Private("calls", name), []byte(text), files.PrivateFile))
	}
	s.Sh("echo x > b; echo y > c; echo z > d")
	s.listed = []agent.Call{fileCall(s.writing("d", "z\n"))}
	s.checkpoint(ownTool)
	s.expect("doubt d: () -> z", "traced b: () -> x", "traced c: () -> y", "late traced d: () -> z")
}
