//go:build linux && wine

package platforms

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

func TestWindows(t *testing.T) {
	w := wineWorld(t)
	w.Must("trace", "init", "--claude", "--cursor", "--share", "attribution")
	w.Sh("chmod +x .git/hooks/*") // Windows has no such bit.
	w.Write("src/Notes.py", "mine = 1\n")
	w.Commit("Set up")
	t.Run("recording, blame and a push", func(t *testing.T) { recordAndPush(t, w.For(t)) })
	t.Run("a hook under cmd.exe", func(t *testing.T) { hookUnderCmd(t, w.For(t)) })
	t.Run("a .cmd launcher", func(t *testing.T) { launcher(t, w.For(t)) })
}

// shell is a call whose command only Windows could run. The effect runs in its place.
func shell(w tools.World, s *fakeclaude.Session, command, effect string) {
	call := s.Begin("Bash", fakeclaude.Fields{"command": command})
	began := time.Now()
	w.Sh(effect)
	s.Finish(call, began, fakeclaude.Fields{}, "", false)
}

func recordAndPush(t *testing.T, w tools.World) {
	s := fakeclaude.Start(w, "Work.")
	s.Write("src/a.py", code("a"))

	notes := "mine = 1\n" + code("notes")
	call := s.Begin("Write", fakeclaude.Fields{"file_path": "/z" + w.Path("SRC/notes.py"), "content": notes})
	began := time.Now()
	w.Write("src/Notes.py", notes)
	s.Finish(call, began, fakeclaude.Fields{}, "Done.", false)

	shell(w, s, "cd /z"+w.Dir+" && echo 'bash = load(1)' > bash.py", "echo 'bash = load(1)' > bash.py")
	shell(w, s, `echo 'power = load(1)' > src\power.py`, "echo 'power = load(1)' > src/power.py")
	w.Write("mine.py", code("mine"))
	w.Commit("Work")
	for name, want := range map[string]string{"src/a.py": "ai", `src\Notes.py`: "human ai", "bash.py": "ai", "src/power.py": "ai", "mine.py": "human"} {
		assert.Equal(t, want, owners(w, name), name)
	}
	assert.Contains(t, w.Git("log", "-1", "--format=%B"), s.ID)

	// Here a Windows program is the git that starts the hook.
	git := probeAs(w, "../caller/git.exe")
	updates := fmt.Sprintf("refs/heads/main %s refs/heads/main %s\n", w.Git("rev-parse", "HEAD"), w.Git("rev-parse", "origin/main"))
	w.With("PROBE_HOOK=trace-hook git pre-push origin").Input(updates).Must(wine, git, "push", "--dry-run")
	assert.NoDirExists(t, w.Path(".git/chainloop-trace/local-sessions/"+s.ID))

	assert.Contains(t, w.Must("git", "push").Stderr, "Trace: stored the evidence of 1 session")
	w.Must("trace", "sync") // On a busy machine, Wine is slower than a push waits.
	assert.Contains(t, w.Git("ls-remote", "origin"), "refs/trace/records")
	assert.Contains(t, w.Sh("cat .git/chainloop-trace/local-sessions/*/materials/*"), "notes_a = load(1)")
	assert.NotContains(t, w.Run("trace", "doctor").Stdout, "PROBLEM")
}

func hookUnderCmd(t *testing.T, w tools.World) {
	s := fakeclaude.In(w)
	payload := s.Payload("SessionStart", fakeclaude.Fields{"source": "startup", "cwd": "Z:" + w.Dir})
	w.Write("../hook.cmd", "@"+commandsIn(w, ".claude/settings.json", "command")[0]+"\r\n")
	assert.Contains(t, w.Input(string(payload)).Must(wine, "cmd", "/c", `..\hook.cmd`).Stdout, "Trace is recording")
}

func launcher(t *testing.T, w tools.World) {
	w.Write("../npm folder/codex.cmd", "@probe.exe args %*\r\n")
	given := []string{"exec", `say "a & b" | c > d`, `C:\dir\`, `\"`, "", "^ (é)!"}
	ran := w.Must("trace", append([]string{"run", "--", `..\npm folder\codex.cmd`}, given...)...)
	var args []string
	require.NoError(t, json.Unmarshal([]byte(ran.Stdout), &args), ran)
	assert.Equal(t, given, args[len(args)-len(given):])
	all := strings.Join(args, "\n")
	assert.Contains(t, all, `command="try { & '`)
	assert.Contains(t, all, `"C:\\<session-flags>\\config.toml:`)
	assert.Contains(t, w.Run("trace", "run", "--", `..\npm folder\codex.cmd`, "two\nlines").Stderr, "line break")
}
