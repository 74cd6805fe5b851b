package credential

import (
	"strings"

	"github.com/trace/trace/redact/internal/shape"
)

// word is a range of a command line. For a quoted word, it lies within the quotes.
type word struct {
	start, end int
	quoted     bool
}

// commandWords splits the rest of one command, over continued lines.
func commandWords(text string, at int) []word {
	const maxWords = 60
	text = text[:min(len(text), at+maxValue)]
	var words []word
	for len(words) < maxWords {
		at = skipGap(text, at)
		if shape.OneOf(text, at, "\r\n|&;#>)`") {
			break
		}
		if strings.HasPrefix(text[at:], "<<<") {
			words = append(words, word{start: at, end: at + len("<<<")})
			at += len("<<<")
			continue
		}
		w, next := readWord(text, at)
		if next == at {
			break
		}
		words = append(words, w)
		at = next
	}
	return words
}

// skipGap steps over blanks and continued line ends.
func skipGap(text string, at int) int {
	for {
		from := at
		at = shape.Blank.End(text, at)
		at = skip(text, skip(text, at, "\\\n"), "\\\r\n")
		if at == from {
			return at
		}
	}
}

// readWord returns a word and the offset after it. Quotes may start it, or follow an equals sign.
func readWord(text string, at int) (word, int) {
	if end, ok := closingQuote(text, at); ok {
		return word{start: at + 1, end: end, quoted: true}, end + 1
	}
	if strings.HasPrefix(text[at:], "$(") {
		end := at + strings.IndexByte(text[at:], ')') + 1
		return word{start: at, end: end}, end
	}
	end := wordEnd(text, at, "\"'`\\;")
	if closing, ok := closingQuote(text, end); ok && shape.OneOf(text, end-1, "=") {
		end = closing + 1
	}
	return word{start: at, end: end}, end
}

// closingQuote finds the end of a quotation that opens at the offset. It may hold several lines.
func closingQuote(text string, at int) (int, bool) {
	if !shape.OneOf(text, at, `"'`) {
		return 0, false
	}
	for end := at + 1; end < len(text); end++ {
		if text[end] == text[at] {
			return end, !shape.Alnum.At(text, end+1)
		}
		if text[end] == '\\' && text[at] == '"' {
			end++
		}
	}
	return 0, false
}

// isPair reports whether a word is NAME=value.
func (w word) isPair(text string) bool {
	name, _, joined := strings.Cut(text[w.start:w.end], "=")
	return joined && !strings.HasPrefix(name, "-") && shape.Name.All(strings.ReplaceAll(name, ":", ""))
}

// afterName returns the value of NAME=value without its quotes. Any other word stays as it is.
func (w word) afterName(text string) word {
	i := strings.IndexByte(text[w.start:w.end], '=')
	if i < 0 {
		return w
	}
	w.start += i + 1
	if end, ok := closingQuote(text[:w.end], w.start); ok {
		return word{start: w.start + 1, end: end, quoted: true}
	}
	return w
}

// mayBeValue tells an operand from the next word of a sentence that names the command.
func (w word) mayBeValue(text string) bool {
	value := text[w.start:w.end]
	return w.quoted || !shape.Lower.All(strings.TrimRight(value, ".,:")) || shape.OneOf(text, w.end, "\r\n")
}

// pipedValue returns what echo or printf hands to the command that holds the offset.
func pipedValue(text string, at int) (word, bool) {
	before := text[max(0, at-maxCommand):at]
	pipe := strings.LastIndexByte(before, '|')
	if pipe < 0 || strings.ContainsAny(strings.TrimLeft(before[pipe+1:], " \\\r\n"), "\n;&") {
		return word{}, false
	}
	// An encoded value is the same secret.
	if earlier := strings.LastIndexByte(before[:pipe], '|'); earlier >= 0 && strings.HasPrefix(strings.TrimSpace(before[earlier+1:pipe]), "base64") {
		pipe = earlier
	}
	pipe += at - len(before)
	from := max(0, pipe-maxValue)
	start := max(strings.LastIndex(text[from:pipe], "echo "), strings.LastIndex(text[from:pipe], "printf "))
	if start < 0 {
		return word{}, false
	}
	words := commandWords(text[:pipe], wordEnd(text, from+start, ""))
	if len(words) == 0 {
		return word{}, false
	}
	last := words[len(words)-1]
	reachesPipe := strings.Trim(text[last.end:pipe], "\"' \t\\\r\n") == ""
	return last, reachesPipe
}

// hereDocument returns the text that a command reads after <<, given a place in the command.
func hereDocument(text string, at int) (word, bool) {
	line, rest, _ := strings.Cut(text[at:min(len(text), at+maxCommand+maxValue)], "\n")
	command, marker, _ := strings.Cut(line, "<<")
	marker = strings.Trim(marker, "-'\" \r")
	if marker == "" || !shape.Name.All(marker) || strings.ContainsAny(command, ";&|") {
		return word{}, false
	}
	body, _, closed := strings.Cut(rest, "\n"+marker)
	start := at + len(line) + len("\n")
	return word{start: start, end: start + len(strings.TrimRight(body, "\r"))}, closed
}
