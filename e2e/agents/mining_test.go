//go:build agents

package agents

import (
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/assert"
)

// TestMining reads failures, edits and a person's words in the spelling of each agent.
func TestMining(t *testing.T) {
	for _, agent := range chosen(t) {
		// A stand-in's failures are our own invention. Kilo is slow to start, and is read by OpenCode's provider.
		if agent.Replayed || agent.ID == "kilo" {
			continue
		}
		t.Run(agent.ID, func(t *testing.T) {
			t.Parallel()
			review := playMining(tools.NewWorldIn(t, workspace(t, agent.ID+"-mining"), tools.Bin(t)), agent)
			assert.Contains(t, review, ": Run `git push` with `--set-upstream`")
			assert.Contains(t, review, ": Don't use git stash")
			assert.Contains(t, review, ": Keep to the lint rule W291 in .txt files")
			assert.Equal(t, 3, strings.Count(review, "PASS "), review)
		})
	}
}

// playMining returns what review prints after two sessions.
func playMining(w tools.World, agent driver.Agent) string {
	d := agent.In(w)
	w = d.World
	w.Write("lint.sh", `! grep -Hn 'wrong' "$1" | sed 's/: *wrong.*/:1: W291 trailing whitespace/' | grep .`+"\n")
	w.Write("notes.md", "error: command not found\n")
	w.Must("trace", "init", agent.Flag)
	w.Commit("Set the project up")
	w.Git("config", "--global", "--unset", "push.autoSetupRemote")
	w.Git("checkout", "-q", "-b", "topic")
	d.Trust()
	breaksRule := func(file string) []model.Step {
		return []model.Step{model.Write(file, "wrong\n"), model.Shell("sh lint.sh " + file), model.Edit(file, "wrong", "right")}
	}
	first := d.Run(driver.Turn{Prompt: "Publish the branch.", Steps: append([]model.Step{
		model.Shell("grep -n error notes.md"),
		model.Shell("git push"),
		model.Shell("git push --set-upstream origin topic"),
		model.Shell("git stash"),
	}, breaksRule("a.txt")...)})
	d.Run(driver.Turn{Prompt: "no, don't use git stash", Resume: first.Session, Steps: []model.Step{model.Text("Understood.")}})
	d.Run(driver.Turn{Prompt: "Add a file.", Steps: breaksRule("b.txt")})
	w.Must("trace", "lessons", "scan")
	return w.Must("trace", "lessons", "review").Stdout
}
