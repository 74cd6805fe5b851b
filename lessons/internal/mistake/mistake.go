// Package mistake finds, in one conversation, the mistakes that a lesson could have prevented. It is pure.
package mistake

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/talk"
)

// Revision is raised whenever [Find] may give other sightings, so that scans read old sessions again.
const Revision = 3

// Sighting is one occurrence of a mistake. Its texts may hold secrets.
type Sighting struct {
	// Key is equal for the same mistake, whatever its paths, lines and names.
	Key  string    `json:"key"`
	Time time.Time `json:"time"`
	// Calls are the calls that made the mistake, at which a lesson should have fired.
	Calls []string `json:"calls,omitempty"`
	// Wasted estimates the tokens from the mistake to its fix.
	Wasted int `json:"wasted"`
	// Needed is the number of sessions that make it worth a lesson.
	Needed   int  `json:"needed"`
	ByPerson bool `json:"byPerson,omitempty"`
	// Evidence is one line of what happened.
	Evidence string `json:"evidence"`
	Wording
}

// Wording is a lesson's text and trigger.
type Wording struct {
	Summary  string `json:"summary"`
	Problem  string `json:"problem"`
	Solution string `json:"solution"`
	Tag      string `json:"tag,omitempty"`
	Trigger
}

// Trigger says when a lesson fires. Without tools, it is given at the start of each session.
type Trigger struct {
	Tools []string `json:"tools,omitempty"`
	// Command is a pattern for the command, or for the text that is written.
	Command string `json:"command,omitempty"`
	Path    string `json:"path,omitempty"`
	Target  string `json:"target,omitempty"`
}

// Find returns the sightings of a conversation, each mistake once.
func Find(c *talk.Conversation) []Sighting {
	steps := slices.DeleteFunc(slices.Clone(c.Steps), isBookkeeping)
	var found []Sighting
	for _, sighting := range slices.Concat(brokenLintRules(steps), changedCommands(steps), corrections(steps)) {
		known := slices.IndexFunc(found, func(other Sighting) bool { return other.Key == sighting.Key })
		if known < 0 {
			found = append(found, sighting)
			continue
		}
		found[known].Calls = append(found[known].Calls, sighting.Calls...)
		found[known].Wasted += sighting.Wasted
	}
	return found
}

// isBookkeeping finds a call such as a to-do list, or the script round another call. It must not part a mistake from its fix.
func isBookkeeping(step *talk.Step) bool {
	return step.Prompt == "" && step.Command == "" && len(step.Files) == 0 && !step.Failed
}

func tokensOf(steps []*talk.Step) int {
	total := 0
	for _, step := range steps {
		total += step.Tokens
	}
	return total
}

// lazy compiles a pattern at its first use, which spares the hook that links this package.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// among reports whether a list of words, separated by white space, holds one.
func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// Apply gives a lesson the trigger.
func (t Trigger) Apply(l *lesson.Lesson) {
	l.ToolNames = t.Tools
	l.CommandMatchTarget = t.Target
	if t.Command != "" {
		l.CommandPatterns = []string{t.Command}
	}
	if t.Path != "" {
		l.PathPatterns = []string{t.Path}
	}
	if len(t.Tools) == 0 {
		l.Type = lesson.Protocol
	}
}
