package shell

import (
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// word is one argument. Unless it is known, text holds only its literal parts.
type word struct {
	text  string
	known bool
}

func (w *walker) expand(source *syntax.Word) word {
	var text strings.Builder
	known := true
	for i, part := range source.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			value := p.Value
			if i == 0 && strings.HasPrefix(value, "~") {
				known = w.home != "" && (value == "~" || value[1] == '/')
				text.WriteString(w.home)
				value = value[1:]
			}
			// On Windows, a tool named Bash may be PowerShell, where a backslash parts folders.
			ambiguous := runtime.GOOS == "windows" && strings.Contains(value, `\`)
			known = known && !hasPattern(value) && !ambiguous
			text.WriteString(unescape(value, ""))
		case *syntax.SglQuoted:
			known = known && (!p.Dollar || !strings.Contains(p.Value, `\`))
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			for _, inner := range p.Parts {
				value, ok := w.variable(inner)
				if lit, isLiteral := inner.(*syntax.Lit); isLiteral {
					value = unescape(lit.Value, "$`\"\\")
					ok = true
				}
				known = known && ok
				text.WriteString(value)
			}
		default:
			value, ok := w.variable(p)
			known = known && ok
			text.WriteString(value)
		}
	}
	return word{text: text.String(), known: known}
}

func literals(parts []syntax.WordPart) (string, bool) {
	var text strings.Builder
	all := true
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			text.WriteString(lit.Value)
		} else {
			all = false
		}
	}
	return text.String(), all
}

// hasPattern reports an unescaped glob or brace. A lone "[" is the test command.
func hasPattern(value string) bool {
	for i := 0; i < len(value); i++ {
		switch value[i] {
		case '\\':
			i++
		case '*', '?', '[', '{':
			return value != "["
		}
	}
	return false
}

// unescape drops the backslash before the special characters, or before any if none are given.
func unescape(value, special string) string {
	if !strings.Contains(value, `\`) {
		return value
	}
	var out strings.Builder
	for i := 0; i < len(value); i++ {
		if value[i] == '\\' && i+1 < len(value) && (special == "" || strings.IndexByte(special, value[i+1]) >= 0) {
			i++
		}
		out.WriteByte(value[i])
	}
	return out.String()
}

func heredoc(r *syntax.Redirect) (string, bool) {
	if r.Hdoc == nil {
		return "", true
	}
	text, ok := literals(r.Hdoc.Parts)
	if delimiter := r.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		text = unescape(text, "$`\\")
	}
	if r.Op == syntax.DashHdoc {
		var stripped strings.Builder
		for line := range strings.Lines(text) {
			stripped.WriteString(strings.TrimLeft(line, "\t"))
		}
		text = stripped.String()
	}
	return text, ok
}

// among reports whether a list of names, separated by spaces, holds name.
func among(name, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == name {
			return true
		}
	}
	return false
}

// arguments are a command's words, with "-abc" taken as three options.
type arguments struct {
	options  map[string]word
	operands []word
}

func (a arguments) value(names ...string) (word, bool) {
	for _, name := range names {
		if value, ok := a.options[name]; ok {
			return value, true
		}
	}
	return word{}, false
}

func (a arguments) has(names ...string) bool {
	_, ok := a.value(names...)
	return ok
}

// split sorts the words into options and operands. Valued lists the options that take a value.
func split(args []word, valued string) arguments {
	a := arguments{options: map[string]word{}}
	for len(args) > 0 {
		if args[0].text == "--" {
			a.operands = append(a.operands, args[1:]...)
			break
		}
		if isOption(args[0]) {
			args = a.takeOption(args, valued)
		} else {
			a.operands = append(a.operands, args[0])
			args = args[1:]
		}
	}
	return a
}

// leading is split for a command whose options end at its first operand.
func leading(args []word, valued string) arguments {
	a := arguments{options: map[string]word{}}
	for len(args) > 0 && isOption(args[0]) {
		args = a.takeOption(args, valued)
	}
	a.operands = args
	return a
}

func isOption(arg word) bool { return len(arg.text) > 1 && arg.text[0] == '-' }

func (a arguments) takeOption(args []word, valued string) (rest []word) {
	arg, rest := args[0], args[1:]
	name, value, attached := strings.Cut(arg.text, "=")
	if !strings.HasPrefix(name, "--") {
		for i := 1; i < len(arg.text); i++ {
			name = "-" + arg.text[i:i+1]
			value = arg.text[i+1:]
			a.options[name] = word{}
			attached = value != ""
			if among(name, valued) {
				break
			}
		}
	}
	a.options[name] = word{text: value, known: arg.known}
	if !attached && among(name, valued) && len(rest) > 0 {
		a.options[name] = rest[0]
		rest = rest[1:]
	}
	return rest
}

func allKnown(words []word) bool {
	return !slices.ContainsFunc(words, func(w word) bool { return !w.known })
}

func texts(words []word) []string {
	list := make([]string, len(words))
	for i, w := range words {
		list[i] = w.text
	}
	return list
}
