// Package shellcmd tells which commands a shell line would run. It runs
// nothing and never looks at the disk.
//
// [Commands] lists them. A caller that walks the syntax itself uses [Unwrap]
// and [ShellOperand] to look behind wrappers.
package shellcmd

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxDepth = 8 // of shells and wrappers within each other
	// maxLine keeps the recursion of the parser within the stack.
	maxLine = 128 << 10
)

// Command is one simple command.
type Command struct {
	// Words are without their quotes. Expansions stay as they were written.
	Words []string
	// Redirects are as in "2>&1" and ">out".
	Redirects []string
	// Unparsed holds a line that does not parse. There are then no words.
	Unparsed string
}

// Commands lists the simple commands of a line in order, those in
// substitutions too. After a wrapper, a shell or eval come the commands that it runs.
func Commands(line string) []Command { return commands(line, 0) }

func commands(line string, depth int) []Command {
	if len(line) > maxLine {
		return []Command{{Unparsed: line}}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return []Command{{Unparsed: line}}
	}
	var found []Command
	for node := range syntax.Preorder(file) {
		statement, ok := node.(*syntax.Stmt)
		if !ok {
			continue
		}
		call, ok := statement.Cmd.(*syntax.CallExpr)
		if !ok {
			continue
		}
		command := Command{Redirects: redirects(line, statement)}
		for _, arg := range call.Args {
			command.Words = append(command.Words, unquote(line, arg.Parts))
		}
		found = append(found, withInner(command, depth)...)
	}
	return found
}

// withInner returns a command, and then those that it runs.
func withInner(command Command, depth int) []Command {
	if len(command.Words) == 0 {
		return nil
	}
	found := []Command{command}
	if depth >= maxDepth {
		return found
	}
	// A backslash only keeps an alias from being used.
	program := path.Base(strings.TrimPrefix(command.Words[0], `\`))
	words := append([]string{program}, command.Words[1:]...)
	if inner, ok := Unwrap(words); ok {
		wrapped := Command{Words: words[inner.Start:], Redirects: command.Redirects}
		return append(found, withInner(wrapped, depth+1)...)
	}
	if program == "eval" {
		return append(found, commands(strings.Join(words[1:], " "), depth+1)...)
	}
	if index, isLine := ShellOperand(words); IsShell(program) && isLine {
		return append(found, commands(words[index], depth+1)...)
	}
	return found
}

func redirects(line string, statement *syntax.Stmt) []string {
	var spelled []string
	for _, redirect := range statement.Redirs {
		text := redirect.Op.String() + unquote(line, redirect.Word.Parts)
		if redirect.N != nil {
			text = redirect.N.Value + text
		}
		spelled = append(spelled, text)
	}
	return spelled
}

func unquote(line string, parts []syntax.WordPart) string {
	var out strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			out.WriteString(part.Value)
		case *syntax.SglQuoted:
			out.WriteString(part.Value)
		case *syntax.DblQuoted:
			out.WriteString(unquote(line, part.Parts))
		default:
			end := min(int(part.End().Offset()), len(line))
			start := min(int(part.Pos().Offset()), end)
			out.WriteString(line[start:end])
		}
	}
	return out.String()
}
