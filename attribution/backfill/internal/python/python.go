// Package python reads the edits off the short scripts with which models change
// files: open one, replace some literal texts, and write it back. It runs nothing,
// and passes over whatever it cannot follow.
package python

import (
	"maps"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
)

// Edit is one write of a file, whose path is as the script spells it.
type Edit struct {
	agent.FileEdit
	// Append means that Content goes to the end of the file.
	Append bool
}

// Edits returns a script's writes in order.
func Edits(source string) []Edit {
	// After a change of folder, no path is known.
	if !strings.Contains(source, "write") || strings.Contains(source, "chdir") {
		return nil
	}
	r := reader{texts: map[string]string{}, functions: map[string]function{}}
	r.block(parse(source))
	return r.edits
}

type function struct {
	parameters [][]string
	body       []statement
}

type reader struct {
	// texts holds the variables whose value is a known text or path.
	texts     map[string]string
	functions map[string]function
	inCall    bool
	// source is the file that was last read, and pending the replacements in its text.
	source  string
	pending []agent.Replacement
	// opened is the file that was last opened, and appends whether that was to append.
	opened  string
	appends bool
	edits   []Edit
}

func (r *reader) block(statements []statement) {
	for len(statements) > 0 {
		head := statements[0]
		end := 1
		for end < len(statements) && statements[end].indent > head.indent {
			end++
		}
		switch tokens := head.tokens; {
		case tokens[0] == "def" && len(tokens) > 2:
			r.functions[tokens[1]] = function{arguments(tokens[2:]), statements[1:end]}
			statements = statements[end:]
		case tokens[0] == "for" || tokens[0] == "while":
			r.forget(statements[:end])
			statements = statements[end:]
		default:
			r.statement(tokens)
			statements = statements[1:]
		}
	}
}

// forget drops the variables that some statements assign.
func (r *reader) forget(statements []statement) {
	for _, s := range statements {
		end := slices.IndexFunc(s.tokens, func(token string) bool { return token == "=" || token == "+=" || token == "in" })
		for _, token := range s.tokens[:max(end, 0)] {
			delete(r.texts, token)
		}
	}
}

func (r *reader) statement(tokens []string) {
	// A call is made at its closing bracket, after those in its arguments.
	var open []int
	for n, token := range tokens {
		if token == "(" {
			open = append(open, n)
		}
		if token != ")" || len(open) == 0 {
			continue
		}
		start := open[len(open)-1]
		open = open[:len(open)-1]
		if start > 0 {
			r.call(tokens[:start-1], tokens[start-1], arguments(tokens[start:]))
		}
	}
	if len(tokens) > 2 && tokens[1] == "=" {
		text, known := r.value(tokens[2:])
		if known {
			r.texts[tokens[0]] = text
			return
		}
	}
	if tokens[0] != "assert" && tokens[0] != "if" && tokens[0] != "with" {
		r.forget([]statement{{tokens: tokens}})
	}
}

// call follows one call of a function or method. Before holds the statement's tokens up to its name.
func (r *reader) call(before []string, name string, list [][]string) {
	argument := func(n int) (string, bool) {
		if n >= len(list) {
			return "", false
		}
		return r.value(list[n])
	}
	first, known := argument(0)
	second, secondKnown := argument(1)
	switch name {
	case "open", "Path":
		r.opened = first
		r.appends = second == "a"
	case "read", "read_text":
		r.source = r.file(before, name)
		r.pending = nil
	case "replace":
		if known && secondKnown && first != "" {
			r.pending = append(r.pending, agent.Replacement{Old: first, New: second})
		}
	case "write", "write_text":
		r.write(r.file(before, name), first, known)
	default:
		r.enter(r.functions[name], list)
	}
}

// file gives the path that a method acts on: that of a variable, or else the last one opened.
func (r *reader) file(before []string, method string) string {
	if len(before) < 2 {
		return ""
	}
	receiver := before[len(before)-2]
	switch {
	case receiver == "stdout" || receiver == "stderr":
		return ""
	case strings.HasSuffix(method, "_text") && receiver != ")":
		r.appends = false
		return r.texts[receiver]
	}
	return r.opened
}

func (r *reader) write(path, text string, known bool) {
	switch {
	case path == "":
	case known:
		r.edits = append(r.edits, Edit{agent.FileEdit{Path: path, Content: &text}, r.appends})
		r.appends = true // A second write goes on after the first.
	case path == r.source && len(r.pending) > 0:
		r.edits = append(r.edits, Edit{FileEdit: agent.FileEdit{Path: path, Replacements: r.pending}})
		r.pending = nil
	}
}

// enter follows a function of the script, but none that this calls.
func (r *reader) enter(f function, list [][]string) {
	if r.inCall || len(f.body) == 0 {
		return
	}
	inner := maps.Clone(r.texts)
	for n, parameter := range f.parameters {
		delete(inner, parameter[0])
		if n >= len(list) {
			continue
		}
		if text, known := r.value(list[n]); known {
			inner[parameter[0]] = text
		}
	}
	outer := r.texts
	r.texts = inner
	r.inCall = true
	r.block(f.body)
	r.inCall = false
	r.texts = outer
}

// value gives the text of an expression that only joins strings and known variables, or makes a path of them.
func (r *reader) value(tokens []string) (string, bool) {
	const longest = 1 << 20 // A script can double a text in each line.
	text := ""
	for _, token := range tokens {
		part, known := unquote(token)
		if !known {
			part, known = r.texts[token]
		}
		joins := slices.Contains([]string{"+", "(", ")", "pathlib", ".", "Path"}, token)
		if (!known && !joins) || len(text) > longest {
			return "", false
		}
		text += part
	}
	return text, true
}
