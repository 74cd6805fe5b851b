package driver

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/stretchr/testify/require"
)

const nativeStep model.Kind = "native"

// Native is a step that makes a call in the agent's own terms. It needs [Agent.WithNativeCalls].
func Native(c model.Call) model.Step { return model.Step{Kind: nativeStep, Text: encode(c)} }

// WithNativeCalls returns the agent with a dialect that also plays [Native] steps.
func (a Agent) WithNativeCalls() Agent {
	usual := a.calls
	a.calls = func(step model.Step, request model.Request) []model.Call {
		if step.Kind != nativeStep {
			return usual(step, request)
		}
		var c model.Call
		_ = json.Unmarshal([]byte(step.Text), &c) // Native has encoded it.
		return []model.Call{c}
	}
	return a
}

// Interrupt plays one turn on a terminal, and presses Escape once a file exists.
// It calls afterwards while the agent waits for its next prompt.
func (d Driver) Interrupt(turn Turn, file string, afterwards func()) {
	t := d.World.T
	t.Helper()
	turn, _ = d.load(turn)
	socket := []string{"-S", filepath.Join(d.World.Base, "tmux"), "-f", "/dev/null", "-u"}
	tmux := func(args ...string) string { return d.World.Must("tmux", slices.Concat(socket, args)...).Stdout }
	tmux(slices.Concat([]string{"new-session", "-d", "-x", "240", "-y", "80", "sh", "-c", `"$@"; cat`, "sh", d.Program}, d.interactive(turn))...)
	defer tmux("kill-server")

	await := func(what string, happened func(screen string) bool) {
		for deadline := time.Now().Add(terminalLimit); ; time.Sleep(interval) {
			screen := tmux("capture-pane", "-p", "-J")
			if happened(screen) {
				return
			}
			require.True(t, time.Now().Before(deadline), "%s never showed %s\n%s", d.Title, what, screen)
		}
	}
	await("the command's file", func(string) bool {
		_, err := os.Stat(file)
		return err == nil
	})
	tmux("send-keys", "Escape")
	await("the interruption", func(screen string) bool { return strings.Contains(screen, "Interrupted") })
	afterwards()
}
