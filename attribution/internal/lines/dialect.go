package lines

import (
	"slices"
	"strings"
)

// sniffedLines is how much of a text tells its dialect.
const sniffedLines = 300

// dialect is a set of languages. What is only spelling in one is an edit in another.
type dialect int

const (
	anyDialect dialect = 1 << iota
	prose
	program // all that is not prose
	markup
	stylesheet
	golang
	rust
)

// dialectOf goes by content, since a text has no name here. A page can hold several languages.
func dialectOf(text Text) dialect {
	text = text[:min(len(text), sniffedLines)]
	found := anyDialect
	if len(text) > 0 && strings.HasPrefix(text[0], "<") {
		found |= markup
	}
	for _, key := range text {
		switch {
		case strings.HasPrefix(key, "package ") && !strings.HasSuffix(key, ";"):
			found |= golang
		case hasPrefix(key, "fn ", "pub fn ", "impl ", "impl<", "#[derive("):
			found |= rust
		case isDeclaration(key):
			found |= stylesheet
		}
	}
	if isProse(text) {
		return found | prose
	}
	return found | program
}

// isProse reports whether a text has little code outside Markdown's fences.
func isProse(text Text) bool {
	words := 0
	code := 0
	fenced := false
	for _, key := range text {
		switch {
		case strings.HasPrefix(key, "```"):
			fenced = !fenced
		case fenced:
		case key == "}":
			code += 3
		case !Significant(key):
		case strings.HasSuffix(key, "):") && hasPrefix(key, "def ", "class "), hasPrefix(key, "<html", "<HTML", "func ", "/*"):
			return false
		case looksLikeCode(key):
			code++
		default:
			words++
		}
	}
	return 3*code <= words
}

func looksLikeCode(key string) bool {
	if strings.Contains(key, "http") {
		return false
	}
	return strings.Contains(key, "=") || strings.IndexByte("{;(", key[len(key)-1]) >= 0 || hasPrefix(key, "<", "//", "import ", "import{", "export ", "return ")
}

// isDeclaration knows the commonest properties of CSS, and tells them from the fields of a type.
func isDeclaration(key string) bool {
	if !strings.HasSuffix(key, ";") {
		return false
	}
	name, value, _ := strings.Cut(key, ":")
	name, _, _ = strings.Cut(name, "-")
	properties := []string{"background", "border", "color", "content", "display", "font", "height", "margin", "opacity", "padding", "text", "width"}
	return slices.Contains(properties, name) && !hasPrefix(value, "string", "number", "boolean")
}
