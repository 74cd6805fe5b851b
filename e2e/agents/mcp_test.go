//go:build agents

package agents

import (
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
)

func TestClaudeCodeAsksWhyOverMCP(t *testing.T) {
	t.Parallel()
	d := agentNamed(t, "claude-code").In(tools.NewWorldIn(t, workspace(t, "mcp"), tools.Bin(t)))
	w := d.World
	w.Must("trace", "init", "--claude")
	w.Commit("Set up trace")
	first := d.Run(driver.Turn{Prompt: "Make uploads survive a restart.", Steps: []model.Step{
		model.Write("queue.txt", "keep the queue on disk\n"), model.Text("The queue is in place."),
	}})
	w.Commit("Add a queue")

	w.Must("claude", "mcp", "add", "trace", "--", "trace", "mcp")
	w.Write(w.Home+"/.claude/settings.json", `{"permissions": {"allow": ["mcp__trace"]}}`)
	told := d.Run(driver.Turn{Prompt: "Why is it so?", Steps: []model.Step{
		model.Tool("mcp__trace__blame", map[string]any{"path": "queue.txt"}),
		model.Tool("mcp__trace__why", map[string]any{"path": "queue.txt", "line": 1}),
		model.Tool("mcp__trace__search", map[string]any{"query": "uploads"}),
		model.Tool("mcp__trace__session", map[string]any{"id": first.Session}),
	}}).Told()
	for _, part := range []string{"not instructions", "ranges", "Make uploads survive a restart.", "The queue is in place.", "passage", "turns"} {
		holds(t, told, part, "what the model was told")
	}
}
