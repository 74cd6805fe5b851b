// Package model is a scripted stand-in for a model's API. It plays steps that
// know no agent, through a [Dialect] that turns each into one agent's tool
// calls, and records every request with the tokens that it reported.
package model

// Kind is what a step does.
type Kind string

// The kinds of step.
const (
	WriteStep    Kind = "write"
	EditStep     Kind = "edit"
	MoveStep     Kind = "move"
	PatchStep    Kind = "patch"
	ShellStep    Kind = "shell"
	ReadStep     Kind = "read"
	SkillStep    Kind = "skill"
	SubagentStep Kind = "subagent"
	TextStep     Kind = "text"
)

// Step is one action of the model. Paths are relative to the project, or absolute.
type Step struct {
	Kind Kind
	Path string
	// Text is the content, the new lines, the destination, the command, the skill's name or the words.
	Text string
	// Old holds the whole lines that an edit replaces.
	Old string
	// Steps are the parts of a patch or the work of a subagent.
	Steps []Step

	// decide runs when the step is due, and gives the steps that take its place.
	decide func(Request) []Step
	// call is made as it is, without the dialect.
	call *Call
}

// Write creates a file.
func Write(path, content string) Step { return Step{Kind: WriteStep, Path: path, Text: content} }

// Edit replaces whole lines. Neither text ends in a line end.
func Edit(path, old, text string) Step { return Step{Kind: EditStep, Path: path, Old: old, Text: text} }

// Move renames a file that holds the given line, which a patch needs as its context.
func Move(from, to, line string) Step { return Step{Kind: MoveStep, Path: from, Text: to, Old: line} }

// Patch makes writes, edits and moves in one call where the agent has a patch tool, and else one by one.
func Patch(parts ...Step) Step { return Step{Kind: PatchStep, Steps: parts} }

// Shell runs a command.
func Shell(command string) Step { return Step{Kind: ShellStep, Text: command} }

// Read reads a whole file or an image.
func Read(path string) Step { return Step{Kind: ReadStep, Path: path} }

// Skill loads a skill of the project.
func Skill(name string) Step { return Step{Kind: SkillStep, Text: name} }

// Subagent has a subagent play the steps, and waits for it.
func Subagent(steps ...Step) Step { return Step{Kind: SubagentStep, Steps: steps} }

// Tool makes one call in the agent's own terms, as for a tool of an MCP server.
func Tool(name string, input map[string]any) Step { return Step{call: &Call{Name: name, Input: input}} }

// Text ends the turn with words. A script without one ends with [Done].
func Text(words string) Step { return Step{Kind: TextStep, Text: words} }

// Decide chooses steps from what the model has been told so far.
func Decide(choose func(Request) []Step) Step { return Step{decide: choose} }

// Meanwhile runs while the agent waits for the model: it is how a person acts in mid-session.
func Meanwhile(act func()) Step {
	return Decide(func(Request) []Step { act(); return nil })
}

// Done is the last thing that the model says by default.
const Done = "All steps are played."

// Call is one use of a tool, in the agent's own terms.
type Call struct {
	Name      string
	Namespace string
	Input     map[string]any
	// Freeform is the input of a tool that takes text in place of JSON.
	Freeform string
}

// Dialect turns a step into an agent's calls, one for each reply. A subagent
// step's Text is the prompt to hand over. For a text step it usually returns
// nothing, and the words are said as they are.
type Dialect func(Step, Request) []Call
