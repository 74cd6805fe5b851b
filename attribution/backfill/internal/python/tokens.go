package python

import (
	"regexp"
	"strconv"
	"strings"
)

const quoted = `"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`

var tokenPattern = regexp.MustCompile(`(?s)#[^\n]*|\\\n|\n[ \t]*|[a-zA-Z]{0,2}(?:` + quoted + `)|\w+|[=!<>+]=|\S`)

// statement is the tokens of one logical line, or of its part between semicolons.
type statement struct {
	indent int
	tokens []string
}

func parse(source string) []statement {
	var all []statement
	var current statement
	depth := 0
	for _, token := range tokenPattern.FindAllString(source+"\n", -1) {
		endsLine := token[0] == '\n'
		switch {
		case token[0] == '#', token == "\\\n", endsLine && depth > 0:
			continue
		case endsLine, token == ";":
			if len(current.tokens) > 0 {
				all = append(all, current)
			}
			current.tokens = nil
			if endsLine {
				current.indent = len(token) - 1
			}
			continue
		}
		depth += nesting(token)
		current.tokens = append(current.tokens, token)
	}
	return all
}

func nesting(token string) int {
	switch token {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// arguments splits the list that the first token opens.
func arguments(tokens []string) [][]string {
	var list [][]string
	depth := 0
	start := 1
	for n, token := range tokens {
		depth += nesting(token)
		ends := depth == 0 || (depth == 1 && token == ",")
		if ends && n > start {
			list = append(list, tokens[start:n])
		}
		if depth == 0 {
			return list
		}
		if ends {
			start = n + 1
		}
	}
	return nil
}

// unquote gives the value of a string, unless the token is none or has fields to fill.
func unquote(token string) (string, bool) {
	opening := strings.IndexAny(token, `"'`)
	if opening < 0 || len(token) < opening+2 {
		return "", false
	}
	prefix := strings.ToLower(token[:opening])
	body := token[opening:]
	width := 1
	if len(body) >= 6 && body[1] == body[0] {
		width = 3
	}
	body = body[width : len(body)-width]
	switch prefix {
	case "r":
		return body, true
	case "", "u":
		return unescape(body), true
	}
	return "", false
}

func unescape(body string) string {
	var text strings.Builder
	for {
		plain, rest, escaped := strings.Cut(body, `\`)
		text.WriteString(plain)
		if !escaped || rest == "" {
			return text.String()
		}
		value, _, tail, err := strconv.UnquoteChar(body[len(plain):], rest[0])
		switch {
		case rest[0] == '\n':
			body = rest[1:]
		case err != nil:
			text.WriteByte('\\') // Python keeps an escape that it does not know.
			body = rest
		default:
			text.WriteRune(value)
			body = tail
		}
	}
}
