//go:build agents

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/cursorplay"
	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/isolate"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == cursorplay.Program {
		os.Exit(cursorplay.Main(os.Args[1:]))
	}
	if isolate.Inside() {
		os.Exit(m.Run())
	}
	status, err := restart()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

// restart builds the tools while there is still a network, and runs the tests without one.
func restart() (int, error) {
	defer tools.Cleanup()
	bin, err := tools.Dir()
	if err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp("", "trace-agents-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	standIn, err := buildStandIn(dir)
	if err != nil {
		return 0, err
	}
	return isolate.Restart(tools.BinVariable+"="+bin, standInVariable+"="+standIn)
}

// chosen returns the agents that TRACE_AGENTS names, or all.
func chosen(t testing.TB) []driver.Agent {
	var agents []driver.Agent
	for _, id := range strings.Fields(strings.ReplaceAll(os.Getenv("TRACE_AGENTS"), ",", " ")) {
		if id != driver.Cline().ID { // It has a test of its own.
			agents = append(agents, agentNamed(t, id))
		}
	}
	if os.Getenv("TRACE_AGENTS") == "" {
		return driver.All()
	}
	return agents
}

func agentNamed(t testing.TB, id string) driver.Agent {
	all := driver.All()
	at := slices.IndexFunc(all, func(a driver.Agent) bool { return a.ID == id })
	require.GreaterOrEqual(t, at, 0, "unknown agent %s: choose cursor or a name from versions.txt", id)
	return all[at]
}

// workspace returns an empty folder, which stays when TRACE_AGENTS_KEEP names a place for it.
func workspace(t testing.TB, name string) string {
	keep := os.Getenv("TRACE_AGENTS_KEEP")
	if keep != "" {
		require.NoError(t, os.MkdirAll(keep, 0o755))
	}
	// The path stays short, since sockets live in it and messages show it on one line.
	dir, err := os.MkdirTemp(keep, name+"-")
	require.NoError(t, err)
	dir, err = filepath.Abs(dir)
	require.NoError(t, err)
	if keep == "" {
		t.Cleanup(func() { _ = os.RemoveAll(dir) })
	} else {
		t.Log("workspace:", dir)
	}
	return dir
}
