package match

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxNesting = 3
	// maxScript keeps the recursion of the parser within the stack.
	maxScript = 128 << 10
)

// simpleCommands returns each command that a script runs, as one line that
// starts with the program. A script that does not parse is split roughly.
func simpleCommands(script string, depth int) []string {
	var lines []string
	file, err := syntax.NewParser().Parse(strings.NewReader(script[:min(len(script), maxScript)]), "")
	if err != nil || len(script) > maxScript {
		bare := emptyQuotes(emptyQuotes(script, '"'), '\'')
		for part := range strings.FieldsFuncSeq(bare, func(r rune) bool { return strings.ContainsRune(";&|\n()", r) }) {
			lines = append(lines, strings.TrimSpace(part))
		}
		return lines
	}
	for node := range syntax.Preorder(file) {
		statement, ok := node.(*syntax.Stmt)
		if !ok {
			continue
		}
		if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
			var words []string
			for _, arg := range call.Args {
				words = append(words, unquote(script, arg.Parts))
			}
			lines = append(lines, spellings(words, redirections(script, statement), depth)...)
		}
	}
	return lines
}

func redirections(script string, statement *syntax.Stmt) (suffix string) {
	for _, redirect := range statement.Redirs {
		suffix += " "
		if redirect.N != nil {
			suffix += redirect.N.Value
		}
		suffix += redirect.Op.String() + unquote(script, redirect.Word.Parts)
	}
	return suffix
}

func unquote(script string, parts []syntax.WordPart) string {
	var out strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			out.WriteString(part.Value)
		case *syntax.SglQuoted:
			out.WriteString(part.Value)
		case *syntax.DblQuoted:
			out.WriteString(unquote(script, part.Parts))
		default:
			end := min(int(part.End().Offset()), len(script))
			out.WriteString(script[min(int(part.Pos().Offset()), end):end])
		}
	}
	return out.String()
}

// spellings returns a command as written, without its folder, and without each wrapper.
func spellings(words []string, suffix string, depth int) []string {
	if len(words) == 0 {
		return nil
	}
	rest := ""
	for _, word := range words[1:] {
		if word == "" || strings.ContainsAny(word, " \t\n") {
			word = `""` // a message or a script, which is no flag
		}
		rest += " " + word
	}
	program := path.Base(strings.TrimPrefix(words[0], `\`))
	lines := slices.Compact([]string{words[0] + rest + suffix, program + rest + suffix})
	if depth >= maxNesting {
		return lines
	}
	switch program {
	case "sh", "bash", "zsh", "dash":
		flag := slices.IndexFunc(words, func(word string) bool {
			return strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.Contains(word, "c")
		})
		if flag > 0 && flag+1 < len(words) {
			lines = append(lines, simpleCommands(words[flag+1], depth+1)...)
		}
	case "eval":
		lines = append(lines, simpleCommands(strings.Join(words[1:], " "), depth+1)...)
	case "sudo", "env", "exec", "nice", "nohup", "timeout", "xargs":
		lines = append(lines, spellings(wrapped(words[1:]), suffix, depth+1)...)
	}
	return lines
}

// wrapped skips a wrapper's flags, numbers and assignments.
func wrapped(words []string) []string {
	for len(words) > 0 && (strings.IndexAny(words[0], "-0123456789") == 0 || strings.Contains(words[0], "=")) {
		if len(words) > 1 && (words[0] == "-u" || words[0] == "-g") {
			words = words[1:]
		}
		words = words[1:]
	}
	return words
}
