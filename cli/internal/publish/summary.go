package publish

import (
	"slices"
	"strings"

	"github.com/trace/trace/cli/internal/console"
)

// summary gathers what went well in a push, which gets one line for all of it.
type summary struct {
	quiet bool
	steps []string
}

// done tells of a step that went well.
func (j *Job) done(step string) {
	if j.summary == nil {
		j.say("%s", step)
		return
	}
	j.summary.steps = append(j.summary.steps, step)
}

// summarize prints the push's line. A quiet push keeps it for the agent's notice only.
func (j *Job) summarize() {
	steps := j.summary.steps
	if len(j.stored) > 0 {
		steps = slices.Insert(steps, 0, "stored the evidence of "+console.Count(len(j.stored), "session"))
	}
	if len(steps) == 0 {
		return
	}
	line := strings.Join(steps, ", ")
	if j.summary.quiet {
		j.said = append(j.said, prefix+line)
		return
	}
	j.say("%s", line)
}
