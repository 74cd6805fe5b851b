package lesson

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/pattern"
	"github.com/trace/trace/lessons/internal/text"
)

// Thresholds of intake.
const (
	MinText     = 20
	MinSolution = 60
	// Restating is the similarity at which a solution only repeats its problem.
	Restating = 0.7
	// Alike is the similarity at which two problems are the same.
	Alike = 0.5
	// Trusted is the confidence at which an added lesson is active at once.
	Trusted = 0.7

	maxPatterns = 100
)

// Faults is a list of reasons.
type Faults []string

// If adds a reason when the condition holds.
func (f *Faults) If(condition bool, format string, args ...any) {
	if condition {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

// Sources returns the lesson's three lists of patterns as expressions.
func (l Lesson) Sources() (commands, paths, models []pattern.Source) {
	convert := func(patterns []string, flags string, toRegex func(string) string) []pattern.Source {
		sources := []pattern.Source{}
		for _, p := range patterns {
			sources = append(sources, pattern.Source{Source: toRegex(p), Flags: flags})
		}
		return sources
	}
	return convert(l.CommandPatterns, "", strings.Clone), convert(l.PathPatterns, "i", pattern.FromPath), convert(l.ModelPatterns, "i", strings.Clone)
}

// Broken lists what makes a lesson unfit to serve, however well it is worded.
func (l Lesson) Broken() Faults {
	var f Faults
	f.If(!slices.Contains([]string{Hint, Guard, Directive, Protocol}, l.Type), "type %q is unknown: use hint, guard, directive or protocol", l.Type)
	f.If(!slices.Contains(Statuses(), l.Status),
		"status %q is unknown: use candidate, reviewed, active, disabled or archived", l.Status)
	f.If(!slices.Contains([]string{Full, Executable, Shell}, l.Target()), "commandMatchTarget %q is unknown: use full, executable or shell", l.Target())
	f.If(l.Priority < 1 || l.Priority > 10, "priority must be from 1 to 10, not %d", l.Priority)
	inRange := l.Confidence >= 0 && l.Confidence <= 1 // false for NaN
	f.If(!inRange, "confidence must be from 0 to 1, not %v", l.Confidence)
	f.If(strings.TrimSpace(l.Summary+l.Problem+l.Solution+l.Message) == "", "it has no text")
	commands, paths, models := l.Sources()
	sources := slices.Concat(commands, paths, models)
	f.If(len(sources) > maxPatterns, "it has more than %d patterns", maxPatterns)
	for _, source := range sources[:min(len(sources), maxPatterns)] {
		err := pattern.Check(source)
		f.If(err != nil, "pattern `%s` does not compile: %v", text.First(source.Source, 80), err)
	}
	return f
}

// Validate lists every reason to refuse a lesson at add, edit or promote.
func (l Lesson) Validate() Faults {
	f := slices.Concat(l.Broken(), l.Unfinished())
	least := l.leastLength(MinSolution)
	f.If(text.Length(l.Solution) < least, "solution must have at least %d characters", least)
	f.If(strings.HasSuffix(l.Summary, "..."), "summary ends in ...: finish the sentence")
	f.If(strings.Contains(l.Summary, "\n"), "summary must be one line")
	f.If(!l.WordedFreely() && text.Similarity(l.Problem, l.Solution) >= Restating, "solution restates the problem: say what to do instead")
	f.If((l.Type == Directive || l.Type == Protocol) && len(l.ToolNames) > 0, "a %s applies to the whole session and must name no tool", l.Type)
	f.If(OnCall(l.Type) && l.HasPatterns() && len(l.ToolNames) == 0, `a %s with patterns needs a tool, such as "tool": "Bash"`, l.Type)
	for _, tool := range l.ToolNames {
		plain := SafeSlug(strings.ReplaceAll(tool, ":", "_")) && !strings.HasSuffix(tool, ".")
		f.If(!plain, `%q is not a tool's name: write it as in "Bash" or "Edit,Write"`, tool)
	}
	for _, d := range l.Descriptors() {
		err := d.Check()
		f.If(err != nil, "%v", err)
	}
	return f
}

// Unfinished lists the texts that are too short, are prose in place of a command, or still hold a placeholder.
func (l Lesson) Unfinished() Faults {
	var f Faults
	least := l.leastLength(MinText)
	f.If(text.Length(l.Summary) < least, "summary must have at least %d characters", least)
	f.If(text.Length(l.Problem) < least, "problem must have at least %d characters", least)
	all := slices.Concat([]string{l.Summary, l.Problem, l.Solution, l.Trigger}, l.ToolNames, l.CommandPatterns, l.Tags)
	found := Placeholder(strings.Join(all, "\n"))
	f.If(found != "", "the template placeholder %s is still there", found)
	f.If(isProse(l.Trigger), "trigger %q is prose: give the command itself, or commandPatterns", text.First(l.Trigger, 80))
	return f
}

// Placeholder returns the first template placeholder that a text holds, or "".
func Placeholder(s string) string {
	s = strings.ToLower(s)
	for _, placeholder := range []string{"<what_went_wrong>", "<the_correction>", "<tool_name>", "<command_or_action>", "<category_value_tags>"} {
		if strings.Contains(s, placeholder) {
			return placeholder
		}
	}
	return ""
}

// isProse reports whether a trigger describes an activity, where a command belongs.
func isProse(trigger string) bool {
	const openers = "explaining implementing registering seeing fixing doing using running working writing " +
		"checking adding removing creating updating building testing debugging reviewing"
	words := strings.Fields(strings.ToLower(trigger))
	return len(words) > 0 && slices.Contains(strings.Fields(openers), words[0])
}

// The sources of a lesson, beside those of package mine.
const (
	// FromJSON is held to the lengths of the JSON form.
	FromJSON = "manual"
	// FromSentence is a person's own sentence.
	FromSentence = "sentence"
	// FromMistakes is worded from the mistakes that a scan found.
	FromMistakes = "heuristic"
)

// WordedFreely reports whether the words are a person's, or made from what a person or a program said. A clear one may be short.
func (l Lesson) WordedFreely() bool { return l.Source == FromSentence || l.Source == FromMistakes }

// leastLength lowers a length of the JSON form for the lessons that came another way.
func (l Lesson) leastLength(inJSON int) int {
	switch {
	case l.WordedFreely():
		return 1
	case l.Source == FromJSON || l.Source == "":
		return inJSON
	}
	return MinText
}
