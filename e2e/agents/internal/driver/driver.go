// Package driver runs coding agents in a scratch world against the scripted model.
//
// To add an agent, pin it in versions.txt, describe it in an [Agent] and list it in [All].
package driver

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trace/trace/e2e/agents/internal/isolate"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/require"
)

// Agent is all that the suite knows about one agent.
type Agent struct {
	ID      string // in versions.txt and in filters
	Title   string // its column in the feature table
	Name    string // in evidence
	Flag    string // of trace init
	Program string
	// Models are the usual model and the one that a turn can switch to.
	Models [2]string
	// Skills is the project folder in which it finds skills.
	Skills string
	// SkillPrompt is how a person starts a skill, with %s for its name.
	SkillPrompt string
	// Settings is the user's own settings file, in the home folder.
	Settings string
	// Subagents and Images are set where a turn can have them.
	Subagents, Images bool
	// SkipsGitHooks is set where its shell switches git hooks off.
	SkipsGitHooks bool
	// QuotesWrites is set where the transcript holds a written file inside other text, such as a patch.
	QuotesWrites bool
	// SubagentsApart is set where a subagent's hooks name no parent and report no tokens.
	SubagentsApart bool
	// MasksTokens is set where the agent hides GitHub tokens in a command's output.
	MasksTokens bool
	// ConvertsImages is set where the agent stores an image in another format.
	ConvertsImages bool
	// Relays is set where no hook can show a message at once, so that the model is asked to.
	Relays bool
	// Replayed marks a stand-in for the agent.
	Replayed bool
	// OwnHook is a settings file with a hook of the user's, which touches the file named by %s.
	OwnHook struct{ Path, Content string }

	// binary is a pattern for its executable under node_modules.
	binary string
	// configure writes its settings into the home folder and returns its variables.
	configure func(w tools.World, url string) []string
	// trust does what a user does to let it run the project's hooks, where it asks.
	trust func(w tools.World)
	// headless returns the arguments and the input of one turn with no terminal.
	headless func(w tools.World, turn Turn) (args []string, stdin string)
	// interactive returns the arguments that open it on a terminal with a first prompt.
	interactive func(turn Turn) []string
	// session finds the session id in the output of a headless turn.
	session string
	// calls translates a step whose paths are absolute.
	calls model.Dialect
}

// All returns the agents in the order of the feature table.
func All() []Agent {
	return []Agent{claude(), codex(), openCode1(), openCode2(), gemini(), pi(), cursor(), copilot(), kilo(), qwen()}
}

// Turn is one prompt and the model's answer to it.
type Turn struct {
	Prompt string
	Steps  []model.Step
	Images []string // absolute paths of PNG files to attach
	Resume string   // a session id
	// OtherModel switches to the agent's second model.
	OtherModel bool
	// Wrapper is a command that the agent's command is appended to.
	Wrapper []string

	model string
}

// Outcome is what a turn left behind.
type Outcome struct {
	Session string
	// Shown is all that the agent put before its user.
	Shown    string
	Requests []model.Request
}

// Told returns what the model knew at the end of the turn.
func (o Outcome) Told() string {
	for _, request := range slices.Backward(o.Requests) {
		if !request.Aside && !request.Subagent {
			return request.Text()
		}
	}
	return ""
}

// Driver is an agent set up in a world.
type Driver struct {
	Agent
	// World has the agent on its PATH, and its variables.
	World  tools.World
	server *model.Server
}

// Cache returns the folder that install.sh fills.
func Cache() string {
	if dir := os.Getenv("TRACE_AGENTS_CACHE"); dir != "" {
		return dir
	}
	dir, _ := os.UserCacheDir()
	return filepath.Join(dir, "trace-agents")
}

// In sets the agent up in the world's home folder, for the project in its working directory.
func (a Agent) In(w tools.World) Driver {
	w.T.Helper()
	require.NoError(w.T, isolate.Check())
	server := model.Start(func(step model.Step, request model.Request) []model.Call {
		return a.calls(resolve(w, step), request)
	})
	w.T.Cleanup(server.Close)

	bin := filepath.Join(w.Base, "agents", a.ID)
	require.NoError(w.T, os.MkdirAll(bin, 0o755))
	require.NoError(w.T, os.Symlink(a.executable(w), filepath.Join(bin, a.Program)))
	path := strings.Join([]string{bin, filepath.Join(Cache(), "node", "bin"), w.Getenv("PATH")}, ":")
	w = w.With("PATH="+path, "SHELL=/bin/bash", "NODE_COMPILE_CACHE="+filepath.Join(Cache(), "compiled"))
	return Driver{Agent: a, World: w.With(a.configure(w, server.URL)...), server: server}
}

func (a Agent) executable(w tools.World) string {
	if a.binary == "" {
		self, err := os.Executable()
		require.NoError(w.T, err)
		return self
	}
	found, _ := filepath.Glob(filepath.Join(Cache(), a.ID, "node_modules", a.binary))
	require.NotEmpty(w.T, found, "%s is not installed in %s: run e2e/agents/install.sh", a.Title, Cache())
	return found[0]
}

// resolve makes the paths of a step absolute.
func resolve(w tools.World, step model.Step) model.Step {
	if step.Path != "" {
		step.Path = w.Path(step.Path)
	}
	switch step.Kind {
	case model.MoveStep:
		step.Text = w.Path(step.Text)
	case model.SkillStep:
		step.Path = w.Path(".agents/skills/" + step.Text + "/SKILL.md")
	}
	step.Steps = slices.Clone(step.Steps)
	for i, part := range step.Steps {
		step.Steps[i] = resolve(w, part)
	}
	return step
}

// AsksForTrust reports whether the agent skips project hooks until the user allows them.
func (a Agent) AsksForTrust() bool { return a.trust != nil }

// Trust allows the hooks that the project has now, in the throwaway home folder.
func (d Driver) Trust() {
	if d.AsksForTrust() {
		d.trust(d.World)
	}
}

// Run plays one turn with no terminal. It fails the test unless the whole script was played.
func (d Driver) Run(turn Turn) Outcome {
	t := d.World.T
	t.Helper()
	turn, first := d.load(turn)
	args, stdin := d.headless(d.World, turn)
	command := slices.Concat(turn.Wrapper, []string{d.Program}, args)
	result := d.World.Input(stdin).Run(command[0], command[1:]...)

	outcome := d.outcome(first, result.Stdout+result.Stderr)
	require.Zero(t, result.Code, "exit status of %s\n%s", d.Title, tail(outcome.Shown))
	require.True(t, d.server.Played(), "%s stopped before the end of its script\n%s", d.Title, tail(outcome.Shown))
	match := regexp.MustCompile(d.session).FindStringSubmatch(result.Stdout)
	require.NotNil(t, match, "%s named no session\n%s", d.Title, tail(outcome.Shown))
	outcome.Session = match[1]
	return outcome
}

// load hands the steps to the model, and returns the number of its next request.
func (d Driver) load(turn Turn) (Turn, int) {
	turn.Prompt += " " + d.server.Load(turn.Steps...)
	turn.model = d.Models[0]
	if turn.OtherModel {
		turn.model = d.Models[1]
	}
	return turn, len(d.server.Requests())
}

// outcome also saves the turn beside the project, for whoever keeps the workspace.
func (d Driver) outcome(first int, shown string) Outcome {
	outcome := Outcome{Shown: shown, Requests: d.server.Requests()[first:]}
	stem := filepath.Join(d.World.Base, "turns", fmt.Sprintf("%s-%03d", d.ID, first+1))
	d.World.Write(stem+".shown.txt", shown)
	var lines strings.Builder
	for _, request := range outcome.Requests {
		lines.WriteString(encode(request) + "\n")
	}
	d.World.Write(stem+".requests.jsonl", lines.String())
	return outcome
}

func tail(text string) string { return text[max(0, len(text)-3000):] }

type object = map[string]any

func encode(value any) string {
	// Settings and calls hold only strings, numbers, maps and slices, which always encode.
	data, _ := json.Marshal(value)
	return string(data)
}

func call(name string, input object) []model.Call { return []model.Call{{Name: name, Input: input}} }
