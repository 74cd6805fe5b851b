//go:build agents

package agents

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const importPrompt = "Write before any hook."

// TestImport has an agent do the same work twice: once with no hooks installed, and once recorded.
// An import must find the lines that recording gives the agent, and leave all others unknown.
// Unless TRACE_AGENTS names agents, only two that start fast do the recorded half.
func TestImport(t *testing.T) {
	if os.Getenv("TRACE_AGENTS_FEATURE") != "" {
		t.Skip("the run is limited to rows of the table")
	}
	t.Parallel()
	for _, agent := range chosen(t) {
		if agent.Replayed {
			continue
		}
		t.Run(agent.ID, func(t *testing.T) {
			t.Parallel()
			imported := playAndImport(t, agent)
			if os.Getenv("TRACE_AGENTS") != "" || agent.ID == "claude-code" || agent.ID == "pi" {
				compareWithRecording(t, agent, imported)
			}
		})
	}
}

func playAndImport(t *testing.T, agent driver.Agent) blames {
	d := agent.In(tools.NewWorldIn(t, workspace(t, agent.ID+"-import"), tools.Bin(t)))
	w := d.World
	d.Trust()
	outcome := playMixedWork(d)
	assert.Contains(t, w.Must("trace", "init", agent.Flag).Stderr, "1 earlier session")
	w.Must("trace", "import")

	imported := blame(w, "src/*")
	require.Contains(t, imported, "src/agents-copy.txt")
	for path, lines := range imported {
		for n, got := range lines {
			want := owner{Text: got.Text, Owner: "unknown"}
			if strings.Contains(got.Text, "ai wrote") || path == "src/agents-copy.txt" {
				want = owner{Text: got.Text, Owner: "ai", Session: outcome.Session, Agent: agent.Name, Model: agent.Models[0]}
			}
			assert.Equal(t, want, got, "%s:%d", path, n+1)
		}
	}
	assert.Contains(t, w.Must("trace", "why", "src/new.txt:1").Stdout, importPrompt)
	assert.Contains(t, w.Must("trace", "import").Stdout, "Nothing is new")
	assertUsage(t, w, outcome.Requests)
	return imported
}

func compareWithRecording(t *testing.T, agent driver.Agent, imported blames) {
	d := agent.In(tools.NewWorldIn(t, workspace(t, agent.ID+"-watched"), tools.Bin(t)))
	startRecording(d)
	playMixedWork(d)
	assert.Equal(t, agentsLines(blame(d.World, "src/*")), agentsLines(imported))
}

func agentsLines(all blames) map[string][]int {
	numbers := map[string][]int{}
	for path, lines := range all {
		for n, line := range lines {
			if line.Owner == "ai" {
				numbers[path] = append(numbers[path], n+1)
			}
		}
	}
	return numbers
}

// assertUsage holds trace usage to the tokens that the model reported.
func assertUsage(t *testing.T, w tools.World, requests []model.Request) {
	type tokens struct {
		Input      int `json:"input_tokens"`
		Output     int `json:"output_tokens"`
		Reasoning  int `json:"reasoning_tokens"`
		CacheRead  int `json:"cache_read_tokens"`
		CacheWrite int `json:"cache_write_tokens"`
	}
	var usage struct {
		tokens
		Extra tokens
	}
	require.NoError(t, json.Unmarshal([]byte(w.Must("trace", "usage", "--json").Stdout), &usage))
	assert.Equal(t, model.Total(requests), model.Tokens{
		Input:      usage.Input + usage.Extra.Input,
		Output:     usage.Output + usage.Reasoning + usage.Extra.Output,
		CacheRead:  usage.CacheRead + usage.Extra.CacheRead,
		CacheWrite: usage.CacheWrite + usage.Extra.CacheWrite,
	})
}

// playMixedWork leaves rebased commits in which just the agent's lines say "ai wrote", but for those of a template.
func playMixedWork(d driver.Driver) driver.Outcome {
	w := d.World
	// Claude Code keeps no original of a file this large.
	large := written("human", "large", strings.Split(randomText(1, "abcdefgh,", 3000), ",")...)
	last := line("human", "large", "last")
	w.Write("src/large.txt", large+last+"\n")
	w.Write("src/config.txt", written("human", "config", "one", "two"))
	w.Write("src/refused.txt", written("human", "refused", "one"))
	w.Commit("Start")
	w.Git("switch", "-qc", "topic")

	// The person has not committed these, so only the transcript shows that they were there.
	draft := written("human", "draft", "one", "two")
	moved := written("human", "moved", "one", "two", "three")
	stays := line("human", "stays", "one")
	w.Write("src/draft.txt", draft)
	w.Write("src/from.txt", moved+stays+"\n")

	template := written("someone", "template", "one", "two", "three", "four")
	unwanted := written("someone", "refused", "two", "three", "four")
	steps := []model.Step{
		model.Write("src/new.txt", written("ai", "new", "one", "two", "three")),
		model.Meanwhile(func() { add(w, "src/new.txt", written("human", "new", "four")) }),
		model.Read("src/large.txt"),
		model.Edit("src/large.txt", last, written("ai", "large", "one", "two", "three")+last),
		model.Shell("cat > src/shell.txt <<'EOF'\n" + written("ai", "shell", "one", "two") + "EOF\nexit 3"),
		model.Shell(`python3 -c "s = open('src/config.txt').read(); open('src/config.txt', 'w').write(s.replace('` +
			line("human", "config", "two") + `', '` + line("ai", "config", "three") + `'))"`),
		model.Write("src/app.js", "const one = {by:'ai wrote'};const two = x=>x+'ai wrote'\nconsole.log( 'ai wrote', two(one) )\n"),
		model.Shell(filepath.Join(driver.Cache(), "prettier/node_modules/.bin/prettier") + " --write src/app.js"),
		model.Read("src/draft.txt"),
		model.Write("src/draft.txt", draft+written("ai", "draft", "three", "four", "five")),
		model.Read("src/from.txt"),
		model.Write("src/to.txt", moved+written("ai", "moved", "four", "five", "six")),
		model.Edit("src/from.txt", moved+stays, stays),
		refusedEdit(d, "src/refused.txt", line("human", "refused", "one"), unwanted),
		model.Write("src/agents-copy.txt", template+written("ai", "template", "five", "six", "seven")),
	}
	if d.Subagents {
		steps = append(steps, model.Subagent(model.Write("src/helper.txt", written("ai", "helper", "one", "two"))))
	}
	outcome := d.Run(driver.Turn{Prompt: importPrompt, Steps: steps})
	require.NotContains(w.T, w.Read("src/refused.txt"), unwanted, "the edit was not refused")
	require.Contains(w.T, w.Read("src/app.js"), "(x) => x", "the formatter did not run")

	w.Write("src/refused.txt", unwanted)
	w.Commit("Work")
	w.Write("src/persons-copy.txt", template+written("human", "template", "five", "six", "seven"))
	w.Commit("Use the template")
	w.Git("switch", "-q", "main")
	w.Write("src/other.txt", written("human", "other", "one"))
	w.Commit("Meanwhile")
	w.Git("rebase", "-q", "main", "topic")
	return outcome
}

// refusedEdit is one that the user's settings forbid, or else one that the tool rejects because its old text is missing.
func refusedEdit(d driver.Driver, path, old, text string) model.Step {
	if d.ID == "claude-code" {
		writeJSON(d.World, filepath.Join(d.World.Home, d.Settings), object{"permissions": object{"deny": []string{"Edit(" + path + ")"}}})
	} else {
		old = "a text that the file never held"
	}
	return model.Edit(path, old, strings.TrimSuffix(text, "\n"))
}
