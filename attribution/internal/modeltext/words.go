package modeltext

import (
	"strconv"
	"strings"
	"unicode"
)

// words splits a text into the parts of its names and numbers, in lower case.
// "maxRetries_2" gives max, retries and 2, since a script may change just one of them.
func words(text string) []string {
	var list []string
	start := -1
	var previous rune
	for i, r := range text {
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		newPart := unicode.IsDigit(r) != unicode.IsDigit(previous) || (unicode.IsUpper(r) && unicode.IsLower(previous))
		if start >= 0 && (!inWord || newPart) {
			list = append(list, strings.ToLower(text[start:i]))
			start = -1
		}
		if start < 0 && inWord {
			start = i
		}
		previous = r
	}
	if start >= 0 {
		list = append(list, strings.ToLower(text[start:]))
	}
	return list
}

func joined(list []string) string { return strings.Join(list, " ") }

// unescape turns escapes into what they stand for. Those of a pattern, such as \b, only part words.
func unescape(text string) string {
	var plain strings.Builder
	for {
		before, rest, found := strings.Cut(text, `\`)
		plain.WriteString(before)
		rest = strings.TrimLeft(rest, `\`) // Each level of quoting doubles them.
		if !found || rest == "" {
			return plain.String()
		}
		escape := `\` + rest[:min(len(rest), len("U0010ffff"))]
		value, isRune, tail, err := strconv.UnquoteChar(escape, '"')
		text = rest[max(0, len(escape)-len(tail)-1):]
		switch {
		case err != nil:
			plain.WriteByte(' ')
			text = strings.TrimPrefix(rest, "s")
		case isRune:
			plain.WriteRune(value)
		default:
			plain.WriteByte(byte(value))
		}
	}
}

func isNumber(word string) bool { return strings.Trim(word, "0123456789") == "" }

// surplus returns the words of one list that the other lacks, counting repeats.
func surplus(list, other []string) []string {
	count := map[string]int{}
	for _, word := range other {
		count[word]++
	}
	var extra []string
	for _, word := range list {
		count[word]--
		if count[word] < 0 {
			extra = append(extra, word)
		}
	}
	return extra
}

// difference returns what is left of two texts without their common start and end.
func difference(a, b string) (onlyA, onlyB string) {
	for a != "" && b != "" && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	return a, b
}
