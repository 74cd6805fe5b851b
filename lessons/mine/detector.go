package mine

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/trace/trace/lessons/internal/text"
)

const (
	windowSize = 8
	// maxCalls bounds the calls that wait for a result.
	maxCalls = 256
	// maxText bounds what is kept and searched of one turn.
	maxText = 64 << 10
)

type signals []*regexp.Regexp

func lazySignals(wholeWords []string, exact ...string) func() signals {
	return sync.OnceValue(func() (s signals) {
		for _, expression := range wholeWords {
			s = append(s, regexp.MustCompile(`(?i)\b(?:`+strings.ReplaceAll(expression, "'", `['’]`)+`)\b`))
		}
		for _, expression := range exact {
			s = append(s, regexp.MustCompile(expression))
		}
		return s
	})
}

// in returns the text that each signal matched.
func (s signals) in(said string) (found []string) {
	for _, signal := range s {
		if match := signal.FindString(said); match != "" {
			found = append(found, match)
		}
	}
	return found
}

var (
	colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`) })

	errorSignals = lazySignals([]string{
		"error", "exception", "timeout", "hang(?:s|ing|ed)?", "killed", "syntax error", "non-zero exit",
		"command failed", "command not found", "process (?:exited|failed|killed)",
	}, "Traceback", "No such file or directory", "Permission denied", "EACCES", "ENOENT", "Segmentation fault", `\bOOM\b`, `exit code:? [1-9]\d*`)
	selfSignals = lazySignals([]string{
		"I see the (?:issue|problem|error)", "the (?:issue|problem) (?:is|was)", "let me (?:try|fix|correct|update)",
		"instead,? (?:I|we|let)", "actually", "my mistake", "that (?:was|is) (?:wrong|incorrect)", "should (?:have|be using)",
		"the (?:correct|right|proper) (?:way|approach|command)", "here's the fix", "root cause", `because\b.*\bfail\w*`,
	})
	userSignals = lazySignals([]string{
		"no,? (?:that's|it's|you)", "that's (?:wrong|incorrect|not right|not correct|not what)", "don't (?:do|use|run)",
		"stop (?:doing|using|running)", "you (?:shouldn't|should not|need to|have to)",
		"instead(?: of that)?,? (?:use|do|try)", "that (?:broke|crashed|failed|hung)",
	})
)

// window is one error and its correction, with the turn before the first and the turn after the second.
type window struct {
	turns                 []Turn
	errorAt, correctionAt int
	errors, corrections   []string
	userCorrection        bool
}

// detector pairs each failed call with the first correction after it.
type detector struct {
	recent []Turn
	// settled counts the turns at the start of recent that a correction has already answered.
	settled int
	calls   []Turn
	found   []window
}

func (d *detector) add(turn Turn) {
	// Colours would hide a signal from the search, and a secret from the redactor.
	turn.Text = text.Fit(turn.Text, maxText)
	if strings.Contains(turn.Text, "\x1b[") {
		turn.Text = colours().ReplaceAllString(turn.Text, "")
	}
	switch turn.Kind {
	case ToolCall:
		d.calls = append(d.calls[max(0, len(d.calls)-maxCalls):], turn)
	case ToolResult:
		for i, call := range slices.Backward(d.calls) {
			if (call.Call == turn.Call && (turn.Tool == "" || turn.Tool == call.Tool)) || (turn.Call == "" && call.Tool == turn.Tool) {
				if call.Trigger == "" && d.ranInside(d.calls[i+1:]) {
					return // A script's result repeats those of the calls that it made.
				}
				turn.Tool = call.Tool
				turn.Trigger = call.Trigger
				break
			}
		}
	}
	d.recent = append(d.recent, turn)
	if len(d.recent) > windowSize {
		d.recent = d.recent[1:]
		d.settled = max(0, d.settled-1)
	}
	last := len(d.recent) - 1
	if last < 2 {
		return
	}
	switch before := d.recent[last-1]; {
	case before.Kind == AssistantText && turn.Kind == ToolCall:
		d.correct(window{correctionAt: last - 1, corrections: selfSignals().in(before.Text)})
	case before.Kind == UserText && turn.Kind == AssistantText:
		d.correct(window{correctionAt: last, corrections: userSignals().in(before.Text), userCorrection: true})
	}
}

// ranInside reports whether the latest turn is the result of one of the calls.
func (d *detector) ranInside(calls []Turn) bool {
	return slices.ContainsFunc(calls, func(call Turn) bool {
		latest := d.recent[len(d.recent)-1]
		return latest.Kind == ToolResult && latest.Call == call.Call
	})
}

// correct looks for errors only once there is a correction, as results are most of the bytes.
func (d *detector) correct(correction window) {
	if len(correction.corrections) == 0 {
		return
	}
	for at := d.settled; at < correction.correctionAt; at++ {
		w := correction
		start := max(0, at-1)
		w.errors = errorsIn(d.recent[at])
		if len(w.errors) > 0 {
			w.turns = slices.Clone(d.recent[start:])
			w.errorAt = at - start
			w.correctionAt -= start
			d.found = append(d.found, w)
		}
	}
	d.settled = correction.correctionAt
}

func errorsIn(turn Turn) []string {
	if turn.Kind != ToolResult || slices.Contains([]string{"Read", "Write", "Edit", "Glob", "LS"}, turn.Tool) {
		return nil
	}
	// A lesson that was served in a result is no new mistake, and an exit with 0 is no failure.
	output, _, served := strings.Cut(turn.Text, "## Lesson: ")
	found := errorSignals().in(strings.ReplaceAll(output, "exited with code 0", ""))
	switch {
	case served && turn.Failed:
		return nil
	case len(found) == 0 && turn.Failed && strings.TrimSpace(output) != "":
		return []string{"failed"}
	}
	return found
}

func (d *detector) flush() []window {
	found := d.found
	d.found = nil
	return found
}
