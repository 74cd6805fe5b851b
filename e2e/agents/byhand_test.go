//go:build agents

package agents

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/require"
)

// TestByHand plays turns from a JSON file, for work on a provider. See README.md.
func TestByHand(t *testing.T) {
	path := os.Getenv("TRACE_AGENTS_SCRIPT")
	if path == "" {
		t.Skip("TRACE_AGENTS_SCRIPT names no script")
	}
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var script struct {
		Before, After string
		Terminal      bool
		Turns         []driver.Turn
	}
	require.NoError(t, json.Unmarshal(data, &script))

	for _, agent := range chosen(t) {
		t.Run(agent.ID, func(t *testing.T) {
			d := agent.In(tools.NewWorldIn(t, workspace(t, agent.ID), tools.Bin(t)))
			w := d.World.With("FLAG=" + agent.Flag)
			t.Log(w.Sh("exec 2>&1\n" + script.Before))
			d.Trust()
			session := ""
			for _, turn := range script.Turns {
				if turn.Resume = session; script.Terminal {
					t.Log(strings.TrimSpace(d.Watch(turn).Shown))
				} else {
					session = d.Run(turn).Session
				}
			}
			t.Log(w.With("SESSION=" + session).Sh("exec 2>&1\n" + script.After))
		})
	}
}
