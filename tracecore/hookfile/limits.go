package hookfile

import (
	"fmt"
	"strings"
)

// The parser needs stack for each level, and about 200 bytes for each value.
const (
	maxNesting = 100
	maxValues  = 200_000
)

// checkLimits refuses text that would be dear to parse. It leaves all other faults to the parser.
func checkLimits(text string) error {
	depth := 0
	values := 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			at = endOfString(text, at)
		case '/':
			at = endOfComment(text, at)
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case ',':
			values++
		}
		if depth > maxNesting {
			line := 1 + strings.Count(text[:at], "\n")
			return fmt.Errorf("line %d: the settings are nested more than %d levels deep", line, maxNesting)
		}
		if values > maxValues {
			return fmt.Errorf("the settings hold more than %d values", maxValues)
		}
	}
	return nil
}

func endOfString(text string, start int) int {
	at := start + 1
	for ; at < len(text) && text[at] != '"'; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return at
}

func endOfComment(text string, start int) int {
	closing := "\n"
	if strings.HasPrefix(text[start:], "/*") {
		closing = "*/"
	}
	inside := min(start+2, len(text))
	length := strings.Index(text[inside:], closing)
	if length < 0 {
		return len(text)
	}
	return inside + length + len(closing) - 1
}
