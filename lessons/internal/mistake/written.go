package mistake

import (
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/talk"
	"github.com/trace/trace/tracecore/shellcmd"
)

// wrote reports whether a step changed a file, with a file tool or in a plain way from the shell.
func wrote(step *talk.Step, file string) bool {
	if step.Command == "" {
		return step.Writes() && slices.ContainsFunc(step.Files, func(f talk.File) bool { return isPath(f.Path, file) })
	}
	// Most lines need not be parsed.
	if !strings.Contains(step.Command, baseName(file)) {
		return false
	}
	return slices.ContainsFunc(targetsOf(step.Command), func(target string) bool { return isPath(target, file) })
}

// targetsOf lists the words of a line that may name a file which it writes.
func targetsOf(line string) []string {
	var targets []string
	for _, c := range shellcmd.Commands(line) {
		for _, redirect := range c.Redirects {
			if strings.HasPrefix(redirect, ">") {
				targets = append(targets, strings.TrimLeft(redirect, ">"))
			}
		}
		if len(c.Words) > 0 && writesOperands(c.Words) {
			targets = append(targets, c.Words[1:]...)
		}
	}
	return targets
}

func writesOperands(words []string) bool {
	inPlace := slices.ContainsFunc(flags(words), func(flag string) bool { return strings.HasPrefix(flag, "-i") || flag == "-pi" })
	return words[0] == "tee" || (among(words[0], "sed perl") && inPlace)
}

func baseName(file string) string { return file[strings.LastIndexAny(file, `/\`)+1:] }

// isPath allows for a file that is named from another folder.
func isPath(a, b string) bool {
	a = "/" + strings.TrimLeft(strings.ReplaceAll(a, `\`, "/"), "./")
	b = "/" + strings.TrimLeft(strings.ReplaceAll(b, `\`, "/"), "./")
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

// runsOwnCode reports whether a command runs code that the session has just made: given inline, or as a script that it wrote.
func runsOwnCode(c command, earlier []*talk.Step) bool {
	words := unwrapped(c.words)
	script := words[0]
	if among(words[0], interpreters) {
		if len(words) == 1 || slices.ContainsFunc(words, func(word string) bool { return among(word, "- -c -e") }) {
			return true
		}
		script = words[1]
	}
	return strings.ContainsAny(script, "./") && slices.ContainsFunc(earlier, func(step *talk.Step) bool { return wrote(step, script) })
}
