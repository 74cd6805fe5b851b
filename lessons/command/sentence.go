package command

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/intake"
	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/mistake"
)

// fromSentence makes a lesson of a person's own words. Command, unless "", is what brings it up.
func (r *run) fromSentence(sentence, command string, guard bool) ([]intake.Item, error) {
	sentence = strings.Join(strings.Fields(sentence), " ")
	if sentence == "" || strings.HasPrefix(sentence, "{") {
		return nil, usagef(`give a sentence such as "use pnpm, not npm", or JSON after --json`)
	}
	if r.holdsSecret(sentence + " " + command) {
		return nil, usagef("this seems to hold a secret, and lessons are stored as plain text: leave it out")
	}
	command = strings.TrimSpace(command)
	avoided := r.avoidedIn(sentence)
	if guard && command == "" && avoided != "" && mistake.GoesOn(sentence, avoided) {
		return nil, usagef("this would refuse every `%s`: put the whole command in backticks, or add --trigger COMMAND", avoided)
	}
	command = cmp.Or(command, avoided)
	if command == "" && r.onTerminal() {
		command, _ = r.question("Which command should bring it up? With none, every session starts with it:")
	}
	l := lesson.New()
	l.Source = lesson.FromSentence
	l.Summary = sentence
	l.Problem = "A person set this rule."
	l.Solution = sentence
	if r.checkout().Root != "" {
		l.Scope = "project"
	}
	switch {
	case command == "" && guard:
		return nil, usagef("the sentence names no command to refuse: add --trigger COMMAND")
	case command == "":
		l.Type = lesson.Directive
		r.notef("It names no command, so every session starts with it. --trigger COMMAND ties it to one.")
	default:
		mistake.Rule{Avoid: command}.CommandTrigger().Apply(&l)
		l.Problem = fmt.Sprintf("A person set this rule for `%s`.", command)
		r.notef("It comes up when the agent runs `%s`.", command)
	}
	if guard {
		l.Type = lesson.Guard
	}
	return []intake.Item{{Lesson: l, Faults: l.Validate()}}, nil
}

// avoidedIn returns the command that a sentence warns of, or "". In "use tabs, not spaces" there is none.
func (r *run) avoidedIn(sentence string) string {
	avoided := mistake.ReadRule(sentence).Avoid
	if avoided == "" {
		return ""
	}
	program := strings.Fields(avoided)[0]
	if _, err := r.Env.LookPath(program); err != nil && !mistake.IsProgram(program) && !strings.HasPrefix(program, "--") {
		return ""
	}
	return avoided
}

// holdsSecret gives false without a working redactor, since a person's own lesson needs none.
func (r *run) holdsSecret(text string) bool {
	if r.Redact == nil {
		return false
	}
	clean, err := r.Redact([]string{text})
	return err == nil && !slices.Equal(clean, []string{text})
}
