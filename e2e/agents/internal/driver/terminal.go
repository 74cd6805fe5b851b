package driver

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/stretchr/testify/require"
)

const (
	terminalLimit = 5 * time.Minute
	interval      = 200 * time.Millisecond
	// settle is how long a message may take to appear.
	settle = 3 * time.Second
)

// Glance waits until Watch has seen what is on its way to the screen.
func Glance() { time.Sleep(settle) }

// Watch plays one turn on a terminal. Shown then holds each line that was ever
// on the screen, since a message may fade. The session's id stays unknown.
func (d Driver) Watch(turn Turn) Outcome {
	t := d.World.T
	t.Helper()
	turn, first := d.load(turn)
	socket := []string{"-S", filepath.Join(d.World.Base, "tmux"), "-f", "/dev/null", "-u"}
	tmux := func(args ...string) string { return d.World.Must("tmux", slices.Concat(socket, args)...).Stdout }
	// The shell keeps the screen when the agent dies.
	tmux(slices.Concat([]string{"new-session", "-d", "-x", "240", "-y", "80", "sh", "-c", `"$@"; cat`, "sh"},
		turn.Wrapper, []string{d.Program}, d.interactive(turn))...)
	defer tmux("kill-server")

	var shown strings.Builder
	seen := map[string]bool{}
	deadline := time.Now().Add(terminalLimit)
	ended := false
	for ; time.Now().Before(deadline); time.Sleep(interval) {
		screen := tmux("capture-pane", "-p", "-J", "-S", "-")
		for line := range strings.Lines(screen) {
			line = strings.TrimSpace(line)
			if !seen[line] {
				seen[line] = true
				shown.WriteString(line + "\n")
			}
		}
		if !ended && strings.Contains(screen, model.Done) {
			deadline = time.Now().Add(settle)
			ended = true
		}
	}
	outcome := d.outcome(first, shown.String())
	require.True(t, ended, "%s never showed the end of its script\n%s", d.Title, tail(outcome.Shown))
	return outcome
}
