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

// sameCode reports whether two runs of lines with equal [Bare] text differ only in layout.
func sameCode(old, new Text) bool {
	// A key has lost the comma at its end, so commas can be compared only within one line.
	oneLine := len(old) == 1 && len(new) == 1
	old = mapKeys(old, respelled)
	new = mapKeys(new, respelled)
	if slices.Equal(old, new) || (oneLine && changesBullet(old[0], new[0])) {
		return true
	}
	if slices.Equal(essence(old, oneLine, withoutBlockBrace), essence(new, oneLine, withoutBlockBrace)) {
		return true
	}
	// A block that stood in one line has its brace at a line's end only once it is split.
	return !oneLine && slices.Equal(essence(old, false, slices.Clone), essence(new, false, slices.Clone))
}

// essence returns the tokens of some lines that no formatter changes.
func essence(text Text, withSeparators bool, trimLine func([]string) []string) []string {
	var tokens []string
	for _, key := range text {
		tokens = append(tokens, trimLine(tokenize(strings.Trim(key, `;\`)))...)
	}
	var kept []string
	tokens = withoutIdleParentheses(tokens)
	for n, token := range tokens {
		next := tokenAt(tokens, n+1)
		switch {
		case token == "}":
		case token == "|" && slices.Contains([]string{"=", ":", "<", "("}, tokenAt(tokens, n-1)):
		case token == "," || token == ";":
			if withSeparators && next != "}" {
				kept = append(kept, ",")
			}
		case token[0] == '"' && next == ":":
			kept = append(kept, token[1:]) // A property's name may stand with or without quotes.
		default:
			kept = append(kept, token)
		}
	}
	// Closing brackets at either end may have gone to a line of their own.
	for len(kept) > 0 && kept[0] == ")" {
		kept = kept[1:]
	}
	for len(kept) > 0 && kept[len(kept)-1] == ")" {
		kept = kept[:len(kept)-1]
	}
	return kept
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
	case "!", "**", "await", "typeof", "new":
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
