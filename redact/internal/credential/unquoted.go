package credential

import (
	"slices"
	"strings"

	"github.com/trace/trace/redact/internal/shape"
)

// tight reads NAME=value, as in .env files, command lines, connection strings and queries.
func (a assignment) tight() (start, end int, isData bool) {
	text := a.text
	start = a.value
	from, to := shape.Line(text, a.start, start, maxValue)
	isWorkingFolder := (a.name() == "PWD" || a.name() == "OLDPWD") && shape.OneOf(text, start, "/")
	inConnectionString := a.follows(";") || (strings.HasSuffix(text[from:a.start], "; ") && !a.isVariable())
	if end, ok := a.endInSubstitution(to); ok {
		return start, end, true
	}
	switch {
	case isWorkingFolder:
		return 0, 0, false
	case a.follows("?&#") && a.start > from+1: // in a query
		return start, wordEnd(text, start, "&\"'`\\<>)"), true
	case a.follows(";") && shape.OneOf(text, start, "{"):
		return start, start + strings.IndexByte(text[start:to], '}') + 1, true
	case inConnectionString:
		if i := strings.IndexAny(text[start:to], ";\""); i >= 0 && text[start+i] == ';' {
			return start, start + i, true
		}
		return start, wordEnd(text, start, ";\"'`\\"), true
	case a.startsLine():
		return a.wholeLine(from, to)
	}
	return a.withinLine()
}

// endInSubstitution finds the end of the value in a part of sed's s/old/NAME=value/g.
func (a assignment) endInSubstitution(lineEnd int) (int, bool) {
	if !a.follows("/|#") {
		return 0, false
	}
	delimiter := a.text[a.start-1 : a.start]
	lead := a.lead()
	if !strings.Contains(lead, "'s"+delimiter) && !strings.Contains(lead, `"s`+delimiter) {
		return 0, false
	}
	for end := a.value; end < lineEnd; end++ {
		switch a.text[end] {
		case '\\':
			end++
		case delimiter[0]:
			return end, true
		}
	}
	return 0, false
}

// withinLine reads NAME=value among the words of a command or the arguments of a call.
func (a assignment) withinLine() (start, end int, isData bool) {
	text := a.text
	start, end = argument(text, a.value)
	if a.isVariable() || text[a.start] == '-' {
		return start, end, !shape.OneOf(text, end-1, "([")
	}
	if i := strings.IndexByte(text[start:end], '&'); i > 0 && shape.OneOf(text, shape.Word.End(text, start+i+1), "=") {
		end = start + i // the next field of a form
	}
	return start, end, !shape.Code(text[start:end]) && text[start:end] != a.name()
}

// wholeLine reads an assignment that starts the line text[from:to].
func (a assignment) wholeLine(from, to int) (start, end int, isData bool) {
	text := a.text
	start = a.value
	end = wordEnd(text, start, "")
	if i := strings.IndexByte(text[start:end], ';'); i > 0 && !a.isVariable() {
		nextName := (shape.Letter | shape.Blank).End(text, start+i+1)
		if shape.OneOf(text, nextName, "=") {
			return start, start + i, true // the first field of a connection string
		}
	}
	unindented := from == a.start
	// The rest of a .env line belongs to the value, unless it reads as a command or a comment.
	rest := strings.TrimRight(text[end:max(end, to)], " \r")
	isPhrase := shape.Letter.All(text[start:end]) && strings.Count(rest, " ") >= 2 && (shape.Lower | shape.Blank).All(rest)
	if a.isVariable() && unindented && isPhrase {
		end += len(rest)
	}
	if i := strings.Index(text[start:end], `\n`); i >= 0 && strings.Contains(text[start+i:end], "=") {
		end = start + i // lines that are still escaped
	}
	value := text[start:end]
	switch {
	case a.isVariable() && !strings.HasPrefix(value, "os."), !shape.Code(value):
		return start, end, true
	case unindented && shape.Name.All(value): // a file of properties
		return start, end, shape.Digit.Any(value) || !strings.Contains(value, ".")
	}
	return start, end, false
}

// spaced reads name: value and name = value, which are as often code or prose as configuration.
func (a assignment) spaced(kind shape.Kind) (start, end int, isData bool) {
	text := a.text
	name := a.name()
	alone := a.startsLine() || a.operator == byPair
	start = a.value
	end = wordEnd(text, start, "\"`\\")
	if alone {
		end = wordEnd(text, start, "")
	}
	value := text[start:end]
	inPath := a.follows("/@") || shape.OneOf(value, 0, "/:")
	if inPath || !shape.Alnum.Any(value) || strings.HasPrefix(value, "<-") {
		return start, end, false
	}
	// With no space after the colon it is a path, a label or a scope, unless openssl reads it.
	isLabel := a.operator == ":" && start == a.end+1 && !alone
	forOpenSSL := name == "pass" && a.follows(" ")
	if isLabel && !forOpenSSL {
		return start, end, false
	}
	lastOnLine := shape.OneOf(text, shape.Blank.End(text, end), "\r\n#")
	isField := strings.HasPrefix(name, "self.") || strings.HasPrefix(name, "this.")
	return start, end, a.isSpacedData(kind, value, alone && lastOnLine && !isField)
}

// isSpacedData judges the value of spaced. InConfig means that the assignment fills its line.
func (a assignment) isSpacedData(kind shape.Kind, value string, inConfig bool) bool {
	name := a.name()
	assigns := a.operator == "="
	isOtherVariable := kind != shape.Password && assigns && shape.Identifier(value) && !shape.Digit.At(value, len(value)-1)
	switch {
	case shape.Digit.All(strings.TrimRight(value, ",;)}")):
		return inConfig && kind == shape.Password && len(value) > 3 && shape.Digit.All(value)
	case inConfig && !assigns && isScalar(kind, name, value):
		return true
	case shape.Code(value) || name == "PASS" || isOtherVariable:
		return false
	case (shape.Letter | shape.Dash).All(strings.TrimRight(value, ".,:")):
		repeatsName := strings.Contains(strings.ToLower(name), value)
		mayBeVariable := assigns && (len(value) <= 5 || a.follows("\t"))
		return inConfig && !repeatsName && !mayBeVariable
	}
	return true
}

// isScalar tells a word in YAML from a type or a variable, as in password: SecretStr.
func isScalar(kind shape.Kind, name, value string) bool {
	if name == "PASS" || !(shape.Word | shape.Dash).All(value) {
		return false
	}
	return !shape.Lower.Any(name) || (kind == shape.Password && !slices.ContainsFunc(shape.Words(value), func(word string) bool {
		return slices.Contains([]string{"str", "string", "bytes", "type", "field", "password", "passwd", "pass", "pwd", "secret"}, word)
	}))
}
