package credential

import (
	"cmp"
	"strings"

	"github.com/trace/trace/redact/internal/shape"
)

// literal returns the range of the value, and whether it is data and not code.
func (a assignment) literal(kind shape.Kind) (start, end int, isData bool) {
	if start, end, ok := a.blockScalar(); ok {
		return start, end, kind == shape.Password || kind == shape.Secret
	}
	text := a.text
	at := a.value
	if quote, ok := a.openingQuote(); ok {
		return a.quotedLiteral(kind, quote)
	}
	needsQuotes := a.operator == byComma || a.operator == ":=" || a.operator == "=>"
	escaped := shape.OneOf(text, at, `\`) && shape.OneOf(text, at+1, `\"'n`)
	switch {
	case needsQuotes || escaped:
		return 0, 0, false
	case a.operator == byDefault:
		end = wordEnd(text, at, "}")
		return at, end, strings.HasPrefix(text[end:], "}")
	case kind == shape.Authorization || kind == shape.Cookie:
		_, end = shape.Line(text, at, at, maxValue)
		return at, wordEnd(text, end, "\"'`;,"), a.operator != bySpace || kind == shape.Cookie
	case a.operator == byTag:
		end = wordEnd(text, at, "<")
		return at, end, strings.HasPrefix(text[end:], "</")
	case a.operator == bySpace:
		start, end = argument(text, at)
		return start, end, !a.describesFlag(start, end)
	case a.operator == "=" && at == a.end+1:
		return a.tight()
	}
	return a.spaced(kind)
}

// openingQuote also looks behind the start of a list, and the prefix of a byte string or a raw one.
func (a assignment) openingQuote() (int, bool) {
	at := a.value
	inList := shape.OneOf(a.text, at, "[") && shape.OneOf(a.text, at+1, quotes)
	prefixed := shape.OneOf(a.text, at, "br") && shape.OneOf(a.text, at+1, `"'`)
	if inList || prefixed {
		at++
	}
	return at, shape.OneOf(a.text, at, quotes)
}

func (a assignment) quotedLiteral(kind shape.Kind, quote int) (start, end int, isData bool) {
	start, end, closed := quoted(a.text, quote)
	cutOff := end == len(a.text)
	switch {
	case !closed && !cutOff, a.closesLiteral(quote):
		return start, end, false
	case a.operator == byComma:
		return start, end, a.isPair(kind, start, end)
	}
	return start, end, true
}

// closesLiteral reports whether a quote ends a short string literal that holds the name, as in "password=" + x.
func (a assignment) closesLiteral(quote int) bool {
	from := a.start - len(a.lead())
	isOpen := strings.Count(a.text[from:quote], a.text[quote:quote+1])%2 == 1
	return isOpen && shape.OneOf(a.text, quote+1, " +,);.}]\n")
}

// isPair tells ("DB_PASSWORD", "hunter2") and ["--password", "x"] from a list of names.
func (a assignment) isPair(kind shape.Kind, start, end int) bool {
	value := a.text[start:end]
	if a.text[a.start] == '-' {
		return !strings.HasPrefix(value, "-")
	}
	justTwo := shape.OneOf(a.text, a.start-2, "([") && shape.OneOf(a.text, end+1, ")]")
	if !justTwo || strings.Contains(value, "%") {
		return false
	}
	if kind == shape.Authorization || kind == shape.Cookie {
		return true
	}
	return !strings.Contains(value, " ") && (shape.Digit.Any(value) || a.isVariable())
}

// isVariable reports whether the name is written as those of the environment are.
func (a assignment) isVariable() bool { return !shape.Lower.Any(a.name()) }

// describesFlag tells help text and prose, such as "--password PASSWORD" and "use --password to", from a command.
func (a assignment) describesFlag(start, end int) bool {
	value := a.text[start:end]
	switch value {
	case "the", "and", "flag", "option", "argument", "when", "with", "for", "instead", "was", "are", "can", "must", "options", "flags", "arguments":
		return true
	}
	return start > a.end+1 || shape.Upper.All(value)
}

// isProse reports whether the name is a word of a sentence, and what follows it no value.
func (a assignment) isProse(start, end int) bool {
	value := a.text[start:end]
	inBackticks := shape.OneOf(a.text, start-1, "`")
	if inBackticks && a.value == a.end+1 && a.operator == "=" && strings.Contains(value, " ") {
		return true // The shell runs it.
	}
	inSentence := a.operator == ":" && a.value > a.end+1 && a.follows(" ") && shape.Alnum.At(a.text, a.start-2)
	if !inSentence {
		return false
	}
	if inBackticks && (strings.Contains(value, " ") || strings.HasSuffix(value, "()")) {
		return true
	}
	if !strings.EqualFold(a.name(), "pass") {
		return false
	}
	// In a sentence it is the verb, unless a user stands beside it or the value is unlike any word or name.
	lead := strings.ToLower(a.lead())
	besideUser := strings.Contains(lead, "user") || strings.Contains(lead, "login")
	return !besideUser && !shape.Generated(value)
}

// blockScalar returns the lines under a YAML key whose value is | or >.
func (a assignment) blockScalar() (start, end int, ok bool) {
	isYAML := a.operator == ":" || a.operator == byPair
	if !isYAML || !shape.OneOf(a.text, a.value, "|>") {
		return 0, 0, false
	}
	from, at := shape.Line(a.text, a.value, a.value, 2*maxName)
	if strings.Trim(a.text[a.value+1:at], "+- \r") != "" {
		return 0, 0, false
	}
	depth := margin(a.text[from:at])
	for line := range strings.Lines(a.text[at:min(len(a.text), at+maxValue)]) {
		content := strings.TrimRight(line, " \r\n")
		if content != "" && margin(content) <= depth {
			break
		}
		if content != "" {
			start = cmp.Or(start, at+margin(content))
			end = at + len(content)
		}
		at += len(line)
	}
	// Keys and certificates have a finder of their own, which keeps their markers.
	return start, end, start > 0 && !strings.HasPrefix(a.text[start:], "-----")
}

// margin returns the length of a line's indentation. A listing has a number before that.
func margin(line string) int {
	number := shape.Digit.End(line, shape.Blank.End(line, 0))
	for _, mark := range [...]string{"\t", "→"} {
		if shape.Digit.At(line, number-1) && strings.HasPrefix(line[number:], mark) {
			return shape.Blank.End(line, number+len(mark))
		}
	}
	return shape.Blank.End(line, 0)
}
