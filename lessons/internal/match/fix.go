package match

import (
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/manifest"
	"github.com/trace/trace/tracecore/shellcmd"
)

// onlyFollowsFix reports whether a command matches only in the parts that the entry's own solution recommends.
func (a *Action) onlyFollowsFix(e manifest.Entry) bool {
	rest := " " + strings.Join(strings.FieldsFunc(a.Command, func(r rune) bool { return r == ' ' || r == '\t' }), " ") + " "
	fixes := recommended(e.Solution)
	if len(fixes) == 0 {
		return false
	}
	for _, fix := range fixes {
		if a.with(fix).inText(e) && a.addsToTrigger(e, fix) {
			rest = withoutCommand(rest, fix)
		}
	}
	others := a.with(rest)
	others.advised = fixes
	return !others.inText(e)
}

func (a *Action) with(command string) *Action { return &Action{Command: command, Compiled: a.Compiled} }

// addsToTrigger tells a fix from a mere mention of the command: without its
// first word, or with its last word cut at a hyphen or left out, it still matches.
func (a *Action) addsToTrigger(e manifest.Entry, fix string) bool {
	_, afterFirst, _ := strings.Cut(fix, " ")
	last := fix[strings.LastIndexByte(fix, ' ')+1:]
	shorter := []string{afterFirst, strings.TrimSuffix(fix, last)}
	for i, c := range last {
		if c == '-' && strings.Trim(last[:i], "-") != "" {
			shorter = append(shorter, strings.TrimSuffix(fix, last[i:]))
		}
	}
	return slices.ContainsFunc(shorter, func(command string) bool { return command != "" && a.with(command).inText(e) })
}

// withoutCommand puts a harmless command in the place of some whole words of a line that has a space at each end.
func withoutCommand(line, words string) string {
	for _, before := range " \n;&|(" {
		for _, after := range " \n;&|)" {
			line = strings.ReplaceAll(line, string(before)+words+string(after), string(before)+":"+string(after))
		}
	}
	return line
}

// recommended returns the commands that a solution tells the agent to run: quoted
// ones, and those that follow a word such as "use" and end in a flag or start with a wrapper.
func recommended(solution string) []string {
	var commands []string
	advising := true // A solution may start with the command.
	var run []string
	endRun := func() {
		if wrapper := wrapperIn(run); wrapper != "" {
			commands = append(commands, wrapper)
		}
		for len(run) > 0 && !strings.HasPrefix(run[len(run)-1], "-") {
			run = run[:len(run)-1]
		}
		if len(run) > 1 {
			commands = append(commands, strings.Join(run, " "))
		}
		run = nil
	}
	for i, part := range strings.Split(solution, "`") {
		if quoted := i%2 == 1; quoted {
			endRun()
			if advising {
				commands = append(commands, strings.Join(strings.Fields(part), " "))
			}
			continue
		}
		negated := false
		for word := range strings.FieldsSeq(part) {
			bare := strings.TrimRight(word, ".,;:)")
			switch strings.ToLower(bare) {
			case "not", "never", "don't", "avoid", "than", "of", "without":
				endRun()
				advising = false
				negated = true
			case "use", "prefer", "try", "worked":
				endRun()
				advising = !negated
			case "with", "instead", "which", "to", "and", "or", "so", "because", "for", "here":
				endRun()
			default:
				if strings.EqualFold(bare, "run") && len(run) == 0 {
					advising = !negated
				} else if advising {
					run = append(run, bare)
				}
			}
			if bare != word {
				endRun()
				negated = false
				advising = advising && !strings.HasSuffix(word, ".")
			}
		}
	}
	endRun()
	return commands
}

// wrapperIn returns the wrapper that some prose starts with, and the program after it, or "".
func wrapperIn(words []string) string {
	// "uv" and "uv run" name a wrapper too.
	inner, ok := shellcmd.Unwrap(slices.Concat(words, []string{"run", "program"}))
	if !ok {
		return ""
	}
	return strings.Join(words[:min(len(words), inner.Start+1)], " ")
}
