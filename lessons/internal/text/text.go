// Package text shortens and compares the free text of lessons.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Length counts characters.
func Length(s string) int { return utf8.RuneCountInString(s) }

// First returns the first n characters.
func First(s string, n int) string {
	for at := range s {
		n--
		if n < 0 {
			return s[:at]
		}
	}
	return s
}

// Excerpt is [First], but leaves out a cut word that could be a key: the
// excerpt ends up in a transcript, where no redactor knows half a secret.
func Excerpt(s string, n int) string {
	const shortestKey = 12
	cut := First(s, n)
	start := strings.LastIndexAny(cut, " \t\n") + 1
	rest := s[len(cut):]
	if end := strings.IndexAny(rest, " \t\n"); end >= 0 {
		rest = rest[:end]
	}
	word := s[start : len(cut)+len(rest)]
	if rest != "" && len(word) >= shortestKey && strings.ContainsAny(word, "0123456789") && strings.ContainsFunc(word, unicode.IsLetter) {
		return cut[:start]
	}
	return cut
}

// Fit returns at most n bytes, and never cuts inside a character.
func Fit(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:max(n, 0)]
}

// FirstLine returns the text before the first line end.
func FirstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return strings.TrimSuffix(line, "\r")
}

// List splits on commas, and drops blanks.
func List(s string) []string {
	items := []string{}
	for item := range strings.SplitSeq(s, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Printable replaces the characters that a terminal would act on.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// Words is the set of a text's words of three or more letters or digits.
type Words map[string]bool

// WordsOf splits a text at everything outside a-z and 0-9.
func WordsOf(s string) Words {
	words := Words{}
	separates := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), separates) {
		if len(word) >= 3 {
			words[word] = true
		}
	}
	return words
}

// Similarity is the Jaccard index of two sets. Two empty sets score 0.
func (w Words) Similarity(other Words) float64 {
	shared := 0
	for word := range w {
		if other[word] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(w)+len(other)-shared))
}

// Similarity compares the words of two texts.
func Similarity(a, b string) float64 { return WordsOf(a).Similarity(WordsOf(b)) }

// CommandWords returns the words of a command line from its program on, past
// any leading change of directory and assignments.
func CommandWords(command string) []string {
	words := strings.Fields(command)
	for len(words) > 0 {
		switch {
		case len(words) > 3 && words[0] == "cd" && words[2] == "&&":
			words = words[3:]
		case strings.Contains(words[0], "=") && strings.Count(words[0], `"`)%2+strings.Count(words[0], "'")%2 > 0:
			return nil // The next words belong to a quoted value, which may be a secret.
		case strings.Contains(words[0], "="):
			words = words[1:]
		default:
			return words
		}
	}
	return nil
}

// Command reads a JSON value: a command line, or an argument list, which is either a wrapper round a script or the command's words.
func Command(value any) string {
	list, ok := value.([]any)
	if !ok {
		line, _ := value.(string)
		return line
	}
	words := make([]string, len(list))
	for i, item := range list {
		words[i], _ = item.(string)
	}
	switch {
	case len(words) == 3 && strings.HasSuffix(words[0], "sh") && (words[1] == "-c" || words[1] == "-lc"):
		return words[2]
	case len(words) == 2 && words[0] == "apply_patch":
		return words[1]
	}
	for i, word := range words {
		if strings.ContainsAny(word, " \t\n") {
			words[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
		}
	}
	return strings.Join(words, " ")
}
