//go:build agents

package agents

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/assert"
)

// TestGlobal sets Trace up in the throwaway home folder. Unless TRACE_AGENTS
// names agents, it takes three that start fast and have different kinds of hook.
func TestGlobal(t *testing.T) {
	if os.Getenv("TRACE_AGENTS_FEATURE") != "" {
		t.Skip("the run is limited to rows of the table")
	}
	t.Parallel()
	for _, agent := range chosen(t) {
		wanted := os.Getenv("TRACE_AGENTS") != "" || slices.Contains([]string{"claude-code", "copilot", "pi"}, agent.ID)
		// The stand-in for Cursor reads no user settings.
		if wanted && !agent.Replayed {
			t.Run(agent.ID, func(t *testing.T) { playGlobal(t, agent) })
		}
	}
}

func playGlobal(t *testing.T, agent driver.Agent) {
	d := agent.In(tools.NewWorldIn(t, workspace(t, agent.ID+"-global"), tools.Bin(t)))
	w := d.World
	w.Must("trace", "init", "--global", agent.Flag)
	d.Trust()
	alone := d.Run(driver.Turn{Prompt: "Write one file.", Steps: []model.Step{model.Write("alone.txt", written("ai", "alone", "one"))}})
	assert.Equal(t, "?? alone.txt", w.Git("status", "--porcelain"))
	w.Commit("Alone")
	assert.Empty(t, trailer(w, "HEAD"))
	blame(w, "*.txt").agree(t, agent, alone.Session, "alone.txt", "ai")

	w.Must("trace", "init", agent.Flag)
	w.Commit("Record sessions")
	both := d.Run(driver.Turn{Prompt: "Write another.", Steps: []model.Step{
		model.Write("both.txt", written("ai", "both", "one")),
		model.Shell("echo '" + line("ai", "both", "two") + "' >> both.txt"),
	}})
	w.Commit("Both")
	w.Git("push", "-q")
	assert.Equal(t, both.Session, trailer(w, "HEAD"))
	assert.Equal(t, 1, strings.Count(both.Told(), readAtPush), "how often the model got the instruction")
	set := evidence(w, both.Session)
	assert.Equal(t, 2, set.Changes.GeneratedAdded)
	assertTokens(t, agent, set, both.Requests)
	assert.Zero(t, w.Run("trace", "doctor").Code)
}
