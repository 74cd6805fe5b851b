package match

import (
	"path"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/shellcmd"
)

// simpleCommands returns each command that a script runs, as one line that starts
// with the program. It leaves out those that are wrapped in an advised way.
func simpleCommands(script string, advised []string) []string {
	var lines []string
	var previous []string
	for _, command := range shellcmd.Commands(script) {
		switch {
		case len(command.Words) == 0:
			lines = append(lines, splitRoughly(command.Unparsed)...)
		case !slices.ContainsFunc(advised, func(fix string) bool { return wrapsAs(previous, strings.Fields(fix)) }):
			lines = append(lines, spellings(command)...)
		}
		previous = command.Words
	}
	return lines
}

// wrapsAs reports whether a command has the wrapper of a fix, round what the fix
// has there. So "uv run -q pytest -x" follows "uv", "uv run" and "uv run pytest".
func wrapsAs(words, fix []string) bool {
	inner, isWrapper := shellcmd.Unwrap(words)
	if !isWrapper || inner.Start == len(words) || len(fix) == 0 || words[0] != fix[0] {
		return false
	}
	if hasPrefix(words[:inner.Start], fix) {
		return true
	}
	fixed, ok := shellcmd.Unwrap(fix)
	return ok && fixed.Start < len(fix) && hasPrefix(words[inner.Start:], fix[fixed.Start:])
}

func hasPrefix(words, prefix []string) bool {
	return len(prefix) <= len(words) && slices.Equal(words[:len(prefix)], prefix)
}

func splitRoughly(script string) []string {
	var lines []string
	bare := emptyQuotes(emptyQuotes(script, '"'), '\'')
	for part := range strings.FieldsFuncSeq(bare, func(r rune) bool { return strings.ContainsRune(";&|\n()", r) }) {
		lines = append(lines, strings.TrimSpace(part))
	}
	return lines
}

// spellings returns a command as written, and without its program's folder.
func spellings(command shellcmd.Command) []string {
	var rest strings.Builder
	for _, word := range command.Words[1:] {
		if word == "" || strings.ContainsAny(word, " \t\n") {
			word = `""` // a message or a script, which is no flag
		}
		rest.WriteString(" " + word)
	}
	for _, redirect := range command.Redirects {
		rest.WriteString(" " + redirect)
	}
	written := command.Words[0]
	program := path.Base(strings.TrimPrefix(written, `\`))
	return slices.Compact([]string{written + rest.String(), program + rest.String()})
}
