//go:build agents

package agents

import (
	"os"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestCline runs the real Cline with the example adapter for trace-hook event.
func TestCline(t *testing.T) {
	cline := driver.Cline()
	if only := os.Getenv("TRACE_AGENTS"); (only != "" && !strings.Contains(only, cline.ID)) || os.Getenv("TRACE_AGENTS_FEATURE") != "" {
		t.Skip("the run is limited to others")
	}
	t.Parallel()
	adapter, err := os.ReadFile("../../examples/cline/trace_cline.py")
	require.NoError(t, err)
	d := cline.In(tools.NewWorldIn(t, workspace(t, cline.ID), tools.Bin(t)))
	w := d.World
	w.Write(".cline/trace_cline.py", string(adapter))
	w.Must("python3", ".cline/trace_cline.py", "install")
	w.Must("trace", "init", "--event", "--lessons")
	w.Must("trace", "lessons", "add", "--json", `{"tool": "Bash", "summary": "Greeting commands need care", "problem": "`+hintWords+`",
		"commandPatterns": ["echo hinted"], "solution": "Read the output of each greeting command before you go on to the following step."}`)
	w.Commit("Record sessions")

	outcome := d.Run(driver.Turn{Prompt: firstPrompt + " My token is " + secrets["prompt"], Steps: []model.Step{
		model.Write("greet.txt", written("ai", "greet", "one", "two")),
		model.Meanwhile(func() { add(w, "greet.txt", written("human", "greet", "three")) }),
		model.Read("greet.txt"),
		model.Edit("greet.txt", line("ai", "greet", "two"), line("ai", "greet", "two again")),
		model.Shell("echo '" + line("ai", "log", "one") + "' >> log.txt; exit 3"),
		model.Shell("echo hinted"),
		model.Subagent(model.Write("sub.txt", written("ai", "sub", "one"))),
	}})
	w.Commit("Add the greeting")
	w.Git("push", "-q")

	sessions := storedSessions(w)
	require.Len(t, sessions, 1)
	owners := blame(w, "*.txt")
	owners.agree(t, cline, sessions[0], "greet.txt", "ai ai human")
	owners.agree(t, cline, sessions[0], "log.txt", "ai")
	owners.agree(t, cline, sessions[0], "sub.txt", "ai")
	assert.Equal(t, cline.Models[0], owners["greet.txt"][0].Model)
	assert.Equal(t, sessions[0], trailer(w, "HEAD"))
	assert.Contains(t, w.Must("trace", "why", "greet.txt:1").Stdout, firstPrompt)
	holds(t, outcome.Told(), hintWords, "what the model was told")

	set := evidence(w, sessions[0])
	assert.Equal(t, cline.Name, set.Agent.Name)
	assert.Len(t, set.Subagents, 1)
	holds(t, shown(set.Blocks("main"), "assistant", "text"), model.Done, "the replies")
	lacks(t, set.Everything(), secrets["prompt"], "the set")
	// The output is left out, because Cline drops the reasoning tokens from it.
	total := model.Total(outcome.Requests)
	assert.Equal(t, []int{total.Input, total.CacheRead}, []int{set.Usage.Input, set.Usage.CacheRead})
	assert.Regexp(t, "ok +hook failures", w.Must("trace", "doctor").Stdout)
}
