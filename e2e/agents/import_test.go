//go:build agents

package agents

import (
	"slices"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/assert"
)

// TestImport lets an agent work with no hooks installed. Each line names its writer, as in the recorded scenes.
func TestImport(t *testing.T) {
	for _, agent := range chosen(t) {
		if !slices.Contains([]string{"claude-code", "codex", "gemini", "pi"}, agent.Name) {
			continue
		}
		t.Run(agent.ID, func(t *testing.T) {
			d := agent.In(tools.NewWorldIn(t, workspace(t, agent.ID+"-import"), tools.Bin(t)))
			w := d.World
			d.Trust()
			w.Write("old.txt", written("unknown", "old", "one", "two", "three"))
			w.Commit("Start")
			last := line("unknown", "old", "three")
			outcome := d.Run(driver.Turn{Prompt: "Write before any hook.", Steps: []model.Step{
				model.Write("new.txt", written("ai", "new", "one", "two", "three")),
				model.Read("old.txt"),
				model.Edit("old.txt", last, last+"\n"+strings.TrimSuffix(written("ai", "edit", "one", "two"), "\n")),
				model.Shell("cat > shell.txt <<'EOF'\n" + written("ai", "shell", "one", "two") + "EOF"),
			}})
			w.Write("new.txt", w.Read("new.txt")+written("unknown", "person", "one"))
			w.Commit("Work")

			w.Must("trace", "init", agent.Flag)
			w.Must("trace", "import")
			owners := blame(w, "*.txt")
			owners.agree(t, agent, outcome.Session, "new.txt", "ai ai ai unknown")
			owners.agree(t, agent, outcome.Session, "old.txt", "unknown unknown unknown ai ai")
			owners.agree(t, agent, outcome.Session, "shell.txt", "ai ai")
			assert.Contains(t, w.Must("trace", "why", "new.txt:1").Stdout, "Write before any hook.")
		})
	}
}
