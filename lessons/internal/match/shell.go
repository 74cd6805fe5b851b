package match

import (
	"path"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/shellcmd"
)

// simpleCommands returns each command that a script runs, as one line that starts with the program.
func simpleCommands(script string) []string {
	var lines []string
	for _, command := range shellcmd.Commands(script) {
		if len(command.Words) == 0 {
			lines = append(lines, splitRoughly(command.Unparsed)...)
		} else {
			lines = append(lines, spellings(command)...)
		}
	}
	return lines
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
