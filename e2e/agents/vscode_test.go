//go:build agents && vscode

package agents

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/isolate"
	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// TestVSCode stands here for the network namespace, in which code-server needs no password. Run it with make test-vscode.
func TestVSCode(t *testing.T) {
	require.NoError(t, isolate.Check())
	server := os.Getenv("TRACE_TEST_CODE_SERVER")
	require.NotEmpty(t, server, "run make test-vscode")
	chromium, err := exec.LookPath("chromium")
	require.NoError(t, err)
	checkout, err := tools.Checkout()
	require.NoError(t, err)

	w := tools.NewWorldIn(t, workspace(t, "vscode"), tools.Bin(t), filepath.Dir(server))
	w.Must("trace", "init", "--claude")
	w.Commit("Set up trace")
	session := fakeclaude.Start(w, "Make uploads survive a restart")
	session.Write("queue.txt", "first of the queue\nsecond of the queue\nthird of the queue\n")
	session.Say("The queue is in place.")
	w.Write("queue.txt", w.Read("queue.txt")+"a note of mine\n")
	w.Commit("Add a queue")

	w.Write(w.Home+"/.local/share/code-server/User/settings.json", `{"files.autoSave": "off", "workbench.startupEditor": "none"}`)
	// The editor takes its PATH from a login shell.
	w.Write(w.Home+"/.profile", "PATH="+w.Getenv("PATH")+"\n")
	w.Must(server, "--install-extension", os.Getenv("TRACE_TEST_VSIX"))
	const address = "127.0.0.1:8080"
	editor := w.Command(t.Context(), server, "--bind-addr", address, "--auth", "none",
		"--disable-telemetry", "--disable-update-check", "--disable-workspace-trust")
	require.NoError(t, editor.Start())
	t.Cleanup(func() { _ = editor.Wait() }) // The context has ended it.
	require.Eventually(t, func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	}, 5*time.Minute, 200*time.Millisecond)

	node := filepath.Join(driver.Cache(), "node", "bin", "node")
	script := filepath.Join(checkout, "editors", "vscode", "test", "drive.ts")
	t.Log(w.With("TRACE_SCREENSHOT="+os.Getenv("TRACE_SCREENSHOT")).Must(node, script, chromium, "http://"+address+"/?folder="+w.Dir).Stdout)
}
