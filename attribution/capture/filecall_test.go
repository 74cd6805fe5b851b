package capture

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

func TestFileCallAndNamedTargetsNeedNoGit(t *testing.T) {
	s := newSession(t)
	s.home.Env = s.Env.With("PATH=")
	s.write("b", "x\n")
	s.run("sed -i.bak s/x/y/ b && rm b.bak && cat b")
	s.expect("all b: () -> x", "traced b: x -> y")
	assert.Empty(t, s.stateFiles())
}

func TestPersonTypesAtThePermissionPrompt(t *testing.T) {
	s := newSession(t)
	call := s.begin(fileCall(s.replacing("a", "1\n", "x\n")))
	s.Write("a", "x\n2\n3\nx\n")
	s.end(call)

	call = s.begin(fileCall(s.replacing("a", "2\n", "y\n")))
	s.Write("a", "mine\ny\n")
	call.Edits[0].Original = new("mine\n2\n")
	s.end(call)
	s.expect("all a: 1 2 3 -> x 2 3", "all a: mine 2 -> mine y")
}

func TestInputThatCannotBeReplayedClaimsOnlyItsText(t *testing.T) {
	s := newSession(t)
	call := s.begin(fileCall(s.replacing("a", " 2 ", "x")))
	s.Write("a", "1\nx\n3\nmine\n")
	s.end(call)
	s.expect("input a: 1 2 3 -> 1 x 3 mine")
	assert.Equal(t, journal.Hash([]byte("x\n")), s.facts(s.home)[0].Changes[0].Wrote)
}

func TestProposalThatThePersonChangedClaimsOnlyWhatWasProposed(t *testing.T) {
	s := newSession(t)
	call := s.begin(fileCall(s.writing("a", "x\n")))
	s.Write("a", "mine\n")
	call.Edits[0].Content = nil
	s.end(call)
	s.expect("all a: 1 2 3 -> x")
}

func TestTwoEditsOfOneFileOpenBeforeEitherRuns(t *testing.T) {
	s := newSession(t)
	first, second := s.begin(fileCall(s.replacing("a", "1", "x"))), s.begin(fileCall(s.replacing("a", "3", "y")))
	s.Write("a", "x\n2\ny\n")
	s.end(second)
	s.end(first)
	s.expect("all a: 1 2 3 -> 1 2 y", "all a: 1 2 y -> x 2 y")
}

func TestPatchMovesDeletesAndFailsHalfway(t *testing.T) {
	s := newSession(t)
	s.Sh("echo b > b; echo c > c; echo d > d")
	move := s.replacing("a", "2", "x")
	move.MoveTo = s.Path("m")
	call := s.begin(fileCall(move, agent.FileEdit{Path: s.Path("b"), Delete: true},
		agent.FileEdit{Path: s.Path("c"), MoveTo: s.Path("n")}, s.replacing("d", "d", "never")))
	s.Sh("sed s/2/x/ a > m; rm a b; mv c n; echo mine >> d")
	call.Failed = true
	s.end(call)
	s.expect("all m<a: 1 2 3 -> 1 x 3", "none a: 1 2 3 -> ()", "all b: b -> ()", "none n<c: c -> c", "none c: c -> ()")
}

func TestPatchEditsOneFileTwice(t *testing.T) {
	s := newSession(t)
	call := s.begin(fileCall(s.replacing("a", "1", "x"), s.replacing("a", "3", "y")))
	s.Write("a", "x\n2\ny\n")
	s.end(call)
	s.expect("all a: 1 2 3 -> x 2 y")
}

func TestEchoCountsOnce(t *testing.T) {
	s := newSession(t)
	echo := func(name, old, fresh string) {
		call := fileCall(s.replacing(name, old, fresh))
		call.ID, call.Echo = "echo", true
		s.end(call)
	}
	call := s.begin(fileCall(s.writing("a", "x\n2\n3\n")))
	s.Write("a", "x\n2\n3\n")
	echo("a", "1", "x")
	s.end(call)
	echo("a", "1", "x")
	assert.Equal(t, call.ID, s.facts(s.home)[0].Call)

	s.Write("a", "x\ny\n3\nmine\n")
	echo("a", "2", "y")
	s.Write("b", "new\n")
	echo("b", "", "new\n")
	s.Write("c", "z\nmine\nz\n")
	echo("c", "old\n", "z\n")
	s.expect("all a: 1 2 3 -> x 2 3", "all a: x 2 3 mine -> x y 3 mine", "all b: () -> new", "doubt c: mine -> z mine z")
}

func TestClosingHookThatFiresTwice(t *testing.T) {
	s := newSession(t)
	call := s.begin(fileCall(s.writing("a", "1\n")))
	s.Write("a", "1\n")
	s.end(call)
	s.end(call)
	s.expect("all a: 1 2 3 -> 1")
}

func TestWhatIsNotRecorded(t *testing.T) {
	s := newSession(t)
	s.home.Dir = s.Path("state")
	for _, name := range []string{".git/info/exclude", "state/x", ".chainloop/specs/plan.md", "../outside"} {
		s.write(name, "x\n")
	}
	s.write("binary", "\x00")
	s.write("large", strings.Repeat("x", journal.MaxContent+1))
	s.expect("doubt binary: () -> (unread)", "doubt large: () -> (unread)")
}

func TestWriteThroughALinkChangesItsTarget(t *testing.T) {
	s := newSession(t)
	require.NoError(t, os.Symlink("a", s.Path("link")))
	s.write("link", "x\n")
	s.run("echo y >> link; rm link")
	s.expect("all a: 1 2 3 -> x", "input a: x -> x y", "all link: a -> ()")
}

func TestFolderOutsideGit(t *testing.T) {
	s := newSession(t)
	s.Repo = s.At("../plain")
	s.home = workspace.Outside(s.Root, s.Path("../state"), s.Env)
	s.write("b", "x\n")
	s.run("echo y >> b; sh -c 'true' $X; $(echo true)")
	s.expect("all b: () -> x", "input b: x -> x y")
}

func TestFiftyHooksAtOnce(t *testing.T) {
	s := newSession(t)
	var calls []agent.Call
	var before, after strings.Builder
	for i := range 50 {
		fmt.Fprintf(&before, "old%d.\n", i)
		fmt.Fprintf(&after, "new%d.\n", i)
	}
	s.Write("a", before.String())
	for i := range 50 {
		calls = append(calls, s.begin(fileCall(s.replacing("a", fmt.Sprintf("old%d.", i), fmt.Sprintf("new%d.", i)))))
	}
	s.Write("a", after.String())
	var hooks sync.WaitGroup
	for _, call := range calls {
		hooks.Go(func() { s.end(call) })
	}
	hooks.Wait()

	facts, last := s.facts(s.home), journal.Hash([]byte(before.String()))
	require.Len(t, facts, 50)
	for _, fact := range facts {
		require.Equal(t, last, fact.Changes[0].Before)
		last = fact.Changes[0].After
	}
	assert.Equal(t, journal.Hash([]byte(after.String())), last)
}

func BenchmarkFileCall(b *testing.B) {
	s := newSession(b)
	for i := 0; b.Loop(); i++ {
		s.write("a", fmt.Sprintln(i))
	}
}
