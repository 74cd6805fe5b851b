package lines

import (
	"slices"
	"strings"
)

// Bare returns a key without any of the characters that a formatter adds or takes
// away. Lines that differ in layout have equal bare text, but so do a few that differ in meaning.
func Bare(key string) string {
	bare := make([]byte, 0, len(key))
	for i := range len(key) {
		switch key[i] {
		case ' ', ',', ';', '\'', '"', '\\', '(', ')', '{', '}':
		default:
			bare = append(bare, key[i])
		}
	}
	return string(bare)
}

// sameCode reports whether two keys with equal [Bare] text differ only in layout.
func sameCode(old, new string) bool {
	return sameUnstyled(old, new) || slices.Equal(essence(old), essence(new))
}

// essence returns the tokens of a line that no formatter changes.
func essence(key string) []string {
	tokens, comment := cutComment(tokenize(strings.Trim(key, `;\`)))
	tokens = withoutIdleParentheses(withoutBlockBrace(tokens))
	var kept []string
	for n, token := range tokens {
		previous := tokenAt(tokens, n-1)
		next := tokenAt(tokens, n+1)
		switch {
		case token == "}":
		case token == "|" && slices.Contains([]string{"=", ":", "<", "("}, previous):
		case token == "," || token == ";":
			endsCode := next == "" || next == "}" || next == "/"
			if !endsCode {
				kept = append(kept, ",")
			}
		case token[0] == '"' && startsProperty(previous) && (next == ":" || next == "?" || next == "("):
			kept = append(kept, token[1:]) // A property's name may stand with or without quotes.
		default:
			kept = append(kept, token)
		}
	}
	// The closing brackets at the end may have gone to a line of their own.
	for len(kept) > 0 && kept[len(kept)-1] == ")" {
		kept = kept[:len(kept)-1]
	}
	return append(kept, comment...)
}

func startsProperty(previous string) bool {
	return slices.Contains([]string{"", "{", ",", ";", "-", "readonly"}, previous)
}

// cutComment parts code from the comment after it. Two slashes may also divide, so words in a row must follow.
func cutComment(tokens []string) (code, comment []string) {
	for n := 1; n < len(tokens); n++ {
		rest := tokens[n:]
		afterSlash := rest[0] == "/" && tokenAt(rest, 1) == "/"
		isText := afterSlash && hasWordsInARow(rest)
		if isText || (rest[0] == "#" && tokens[n-1] != ".") {
			return tokens[:n], rest
		}
	}
	return tokens, nil
}

func hasWordsInARow(tokens []string) bool {
	isName := func(token string) bool { return isWord(token[0]) && binding(token) == operand }
	for n := 1; n < len(tokens); n++ {
		if isName(tokens[n-1]) && isName(tokens[n]) {
			return true
		}
	}
	return false
}

// tokenize gives words, operators and strings. A string is a double quote and its content.
func tokenize(key string) []string {
	var tokens []string
	for key != "" {
		length := tokenLength(key)
		token := key[:length]
		key = key[length:]
		switch {
		case token == " ":
		case token[0] == '"' || token[0] == '\'':
			tokens = append(tokens, `"`+unquote(token))
		default:
			tokens = append(tokens, token)
		}
	}
	return tokens
}

func tokenLength(key string) int {
	length := 1
	switch first := key[0]; {
	case isWord(first):
		for length < len(key) && isWord(key[length]) {
			length++
		}
	case first == '"' || first == '\'':
		for ; length < len(key) && key[length] != first; length++ {
			if key[length] == '\\' {
				length++
			}
		}
		length = min(len(key), length+1)
	default:
		for n := 2; n <= min(3, len(key)); n++ {
			if binding(key[:n]) < operand {
				length = n
			}
		}
	}
	return length
}

func unquote(token string) string {
	content := strings.TrimSuffix(token[1:], token[:1])
	content = strings.ReplaceAll(content, `\'`, `'`)
	return strings.ReplaceAll(content, `\"`, `"`)
}

// withoutBlockBrace drops the brace that ends a line and opens the body of a branch, a loop or a closure.
func withoutBlockBrace(tokens []string) []string {
	last := len(tokens) - 1
	if tokenAt(tokens, last) == "{" && slices.Contains([]string{")", "=>", "|", "||", "else"}, tokenAt(tokens, last-1)) {
		return tokens[:last]
	}
	return tokens
}

func tokenAt(tokens []string, n int) string {
	if n < 0 || n >= len(tokens) {
		return ""
	}
	return tokens[n]
}

// How tightly a token binds, beside the operators between these.
const (
	boundary = 0
	operand  = 12
)

// binding ranks operators as most languages do.
func binding(token string) int {
	switch token {
	case "", "(", ")", "[", "]", "{", "}", ";", "return", "yield", "throw", "assert", "import", "del", "with", "while", "for", "elif", "case":
		return boundary
	case ",":
		return 1
	case "=", ":=", "+=", "-=", "*=", "/=", "|=", "=>", "?", ":", "if", "else", "lambda", "...":
		return 2
	case "||", "??", "or":
		return 3
	case "&&", "and":
		return 4
	case "not":
		return 5
	case "==", "!=", "===", "!==", "<", ">", "<=", ">=", "in", "is", "as", "instanceof":
		return 6
	case "|", "^", "&":
		return 7
	case "<<", ">>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "%":
		return 10
	case "!", "**", "await", "typeof":
		return 11
	}
	return operand
}

// withoutIdleParentheses drops the pairs that change no meaning. One that is not closed ends with the tokens.
func withoutIdleParentheses(tokens []string) []string {
	type pending struct{ at, loosest int }
	idle := make([]bool, len(tokens)+1)
	var open []pending
	for n := 0; n < len(tokens) || len(open) > 0; n++ {
		last := len(open) - 1
		switch token := tokenAt(tokens, n); {
		case token == "(" || token == "[" || token == "{":
			open = append(open, pending{n, operand})
		case last < 0:
			idle[n] = token == ")" // The line that opens it decides.
		case token == ")" || token == "]" || token == "}" || token == "":
			if isIdle(tokens, open[last].at, n, open[last].loosest) {
				idle[open[last].at] = true
				idle[min(n, len(tokens))] = true
			}
			open = open[:last]
		default:
			open[last].loosest = min(open[last].loosest, binding(token))
		}
	}
	var kept []string
	for n, token := range tokens {
		if !idle[n] {
			kept = append(kept, token)
		}
	}
	return kept
}

// isIdle judges the brackets at two indexes, given the loosest operator between them.
func isIdle(tokens []string, open, close, loosest int) bool {
	before := tokenAt(tokens, open-1)
	after := tokenAt(tokens, close+1)
	switch {
	case tokens[open] != "(":
		return false
	case after == "=>":
		return close == open+2
	case before == ")" || before == "]" || binding(before) == operand:
		return false // It is a call.
	case tokenAt(tokens, open+1) == "<" && tokenAt(tokens, close-1) == ">":
		return true // It is a JSX element, whose signs are no operators.
	case tokenAt(tokens, open+1) == "/":
		return true // It is a regular expression.
	case after == "(" || after == "[" || after == ".":
		return loosest == operand
	case loosest == binding(","):
		// A tuple needs them only among other values.
		return before != "(" && before != "[" && before != "," && binding(before) <= binding("=")
	}
	if binding(after) == operand {
		after = "" // The next statement starts.
	}
	return binding(before) <= max(binding("="), loosest-1) && binding(after) <= max(binding("="), loosest)
}
