//go:build linux

package faults

import (
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

const kills = 16

// killThroughout runs one command to its end, then kills the next ones, with
// all they started, at points spread evenly over that time.
func killThroughout(t *testing.T, prepare func(round int) *exec.Cmd, after func(round int)) {
	var whole time.Duration
	killed := 0
	for round := range kills + 1 {
		cmd := prepare(round)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		began := time.Now()
		require.NoError(t, cmd.Start())
		if round > 0 {
			time.Sleep(whole * time.Duration(round-1) / kills)
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
		if err := cmd.Wait(); round == 0 {
			require.NoError(t, err)
			whole = time.Since(began)
		} else if err != nil {
			killed++
		}
		after(round)
	}
	require.NotZero(t, killed)
}

// clearGitLocks does what git tells a person to do after a kill. The lock of our own notes is ours to handle.
func clearGitLocks(w tools.World) {
	w.Sh(`find .git ../remote.git -name '*.lock' ! -path '*/chainloop-trace/*' ! -path '*/refs/notes/*' -delete`)
}

func TestAKillDuringAHook(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	killThroughout(t, func(round int) *exec.Cmd {
		name, text := fmt.Sprint("cut", round, ".py"), code(fmt.Sprint("cut", round))
		input := fakeclaude.Fields{"file_path": w.Path(name), "content": text}
		call := s.Begin("Write", input)
		w.Write(name, text)
		s.Result(call, "Done.", false)
		payload := s.Payload("PostToolUse", fakeclaude.Fields{"tool_name": "Write", "tool_input": input, "tool_use_id": call.ID})
		return s.Hook(s.Commands("PostToolUse", "Write")[0], payload)
	}, func(int) {})
	s.Say("Done.")
	goesOn(w, s)
	for round := range kills + 1 {
		assert.Equal(t, "ai", owners(w, fmt.Sprint("cut", round, ".py")), "the transcript shows that call %d ran", round)
	}
}

func TestAKillDuringACommit(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	killThroughout(t, func(round int) *exec.Cmd {
		s.Write(fmt.Sprint("cut", round, ".py"), code(fmt.Sprint("cut", round)))
		w.Git("add", "-A")
		return w.Command(t.Context(), "git", "commit", "-qm", "Cut short")
	}, func(int) { clearGitLocks(w) })
	goesOn(w, s)
	for round := range kills + 1 {
		assert.Equal(t, "ai", owners(w, fmt.Sprint("cut", round, ".py")), "round %d", round)
	}
}

func TestAKillDuringAPush(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	secret := "ghp_" + strings.Repeat("x7Kq", 3) + "R2mZ9pLw4VtB8nYc3HdF6sJa"
	killThroughout(t, func(round int) *exec.Cmd {
		s.Write(fmt.Sprint("cut", round, ".py"), code(fmt.Sprint("cut", round)))
		s.Say(strings.Repeat(code(fmt.Sprint("said", round)), 2000) + secret)
		w.Commit("Cut short")
		return w.Command(t.Context(), "git", "push", "-q")
	}, func(int) {
		clearGitLocks(w)
		assert.NotEmpty(t, wholeStatement(w, s))
		assert.Empty(t, w.Run("grep", "-rl", secret, traceDir+"/local-sessions", w.Getenv("TMPDIR")).Stdout)
	})
	goesOn(w, s)
}

// A kill while git writes our notes leaves their lock behind, and no person knows to remove it.
func TestAStaleLockOnOurNotes(t *testing.T) {
	t.Parallel()
	w, s := recording(t)
	w.Sh("touch -d '10 minutes ago' .git/refs/notes/trace.lock")
	goesOn(w, s)
	assert.NotEmpty(t, w.Git("notes", "--ref=trace", "show", "HEAD"))
}
