package credential

import (
	"slices"
	"strings"

	"github.com/trace/trace/redact/internal/keyword"
	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

const (
	maxName = 64
	quotes  = "\"'`"
)

// assignment is a name in a text, with the operator after it.
type assignment struct {
	text       string
	start, end int // of the name
	operator   string
	value      int // where the value or its quote starts
}

func (a assignment) name() string { return a.text[a.start:a.end] }

func findAssignment(found []span.Span, text string, at int) ([]span.Span, int) {
	a := assignment{text: text, start: shape.Name.Start(text, at, maxName), end: shape.Name.End(text, at)}
	if a.end-a.start > 2*maxName || !a.readOperator() {
		return found, a.end
	}
	kind := shape.KindOf(a.name())
	if kind == shape.Ordinary {
		return found, a.end
	}
	start, end, ok := a.literal(kind)
	if !ok {
		// A long word was read: what it holds is not read again.
		return found, max(a.end, end-2*maxName)
	}
	before := len(found)
	found = Named(found, kind, text, start, end)
	if len(found) > before {
		return found, found[len(found)-1].End
	}
	return found, max(a.end, end-2*maxName)
}

// readOperator finds what joins the name to a value, if anything does.
func (a *assignment) readOperator() bool {
	text := a.text
	at := a.end
	if shape.OneOf(text, at, quotes) {
		at++
	}
	if value, ok := pairedValue(text, at); ok {
		a.operator = "value"
		a.value = value
		return true
	}
	closed := at > a.end
	if closed && shape.OneOf(text, at, "]") {
		at++
	}
	if a.readDefault(at) {
		return true
	}
	at = shape.Blank.End(text, at)
	for _, operator := range [...]string{"==", "::", ":=", "=>", "?=", "=", ":"} {
		if strings.HasPrefix(text[at:], operator) {
			a.operator = operator
			a.value = shape.Blank.End(text, at+len(operator))
			a.skipType()
			return operator != "==" && operator != "::"
		}
	}
	switch {
	case shape.OneOf(text, at, ">") && shape.OneOf(text, a.start-1, "<"):
		a.operator = ">"
		a.value = at + 1
	case closed && shape.OneOf(text, at, ",") && shape.OneOf(text, a.start-2, "([ ,"):
		a.operator = ","
		a.value = shape.Blank.End(text, at+1)
	case !closed && at > a.end && a.takesArgument(at):
		a.operator = " "
		a.value = at
	}
	return a.operator != ""
}

// readDefault finds the fallback of a variable, in ${NAME:-value} and env.NAME || "value".
func (a *assignment) readDefault(at int) bool {
	rest := a.text[at:]
	if strings.HasSuffix(a.text[:a.start], "${") && (strings.HasPrefix(rest, ":-") || strings.HasPrefix(rest, ":=")) {
		a.operator = ":-"
		a.value = at + 2
		return true
	}
	rest = strings.TrimPrefix(rest, ")")
	for _, operator := range [...]string{" || ", " ?? ", " or "} {
		if strings.HasPrefix(rest, operator) && shape.OneOf(rest, len(operator), `"'`) && shape.Upper.At(a.text, a.end-1) {
			a.operator = "||"
			a.value = len(a.text) - len(rest) + len(operator)
			return true
		}
	}
	return false
}

// blockScalar returns the lines under a YAML key whose value is | or >.
func (a assignment) blockScalar() (start, end int, ok bool) {
	if (a.operator != ":" && a.operator != "value") || (!strings.HasPrefix(a.text[a.value:], "|") && !strings.HasPrefix(a.text[a.value:], ">")) {
		return 0, 0, false
	}
	from, to := shape.Line(a.text, a.value, a.value, maxName+maxName)
	if strings.Trim(a.text[a.value+1:to], "+- \r") != "" {
		return 0, 0, false
	}
	// A listing has a number before each line.
	margin := func(line string) int {
		if number := shape.Digit.End(line, shape.Blank.End(line, 0)); shape.Digit.At(line, number-1) {
			for _, mark := range [...]string{"\t", "→"} {
				if strings.HasPrefix(line[number:], mark) {
					return shape.Blank.End(line, number+len(mark))
				}
			}
		}
		return shape.Blank.End(line, 0)
	}
	depth := margin(a.text[from:to])
	at := to
	for line := range strings.Lines(a.text[to:min(len(a.text), to+maxValue)]) {
		if content := strings.TrimRight(line, " \r\n"); content != "" {
			if margin(content) <= depth {
				break
			}
			if start == 0 {
				start = at + margin(content)
			}
			end = at + len(content)
		}
		at += len(line)
	}
	// Keys and certificates have a finder of their own, which keeps their markers.
	return start, end, start > 0 && !strings.HasPrefix(a.text[start:], "-----")
}

// skipType moves on to the literal in name: string = "value".
func (a *assignment) skipType() {
	if a.operator != ":" {
		return
	}
	end := shape.Letter.End(a.text, a.value+len(a.text[a.value:])-len(strings.TrimPrefix(a.text[a.value:], "&")))
	if end > a.value && strings.HasPrefix(a.text[end:], " = ") && shape.OneOf(a.text, end+3, quotes) {
		a.operator = "="
		a.value = end + 3
	}
}

// pairedValue finds the value in name: NAME / value: VALUE, as YAML, JSON and XML write it.
func pairedValue(text string, at int) (int, bool) {
	limit := at + maxName
	for at < limit && at < len(text) && (shape.OneOf(text, at, " \t\r\n,\"'") || shape.Digit.At(text, at)) {
		at++
	}
	at = len(text) - len(strings.TrimPrefix(text[at:], "→"))
	if shape.Blank.At(text, at) {
		at = shape.Blank.End(text, at)
	}
	if !keyword.HasPrefix(text[at:], "value") {
		return 0, false
	}
	at += len("value")
	if shape.OneOf(text, at, quotes) {
		at++
	}
	return shape.Blank.End(text, at+1), shape.OneOf(text, at, ":=")
}

// takesArgument reports whether a space joins the name to the word at the offset: in a flag, SQL, .netrc and the like.
func (a assignment) takesArgument(at int) bool {
	name := a.name()
	if name[0] == '-' {
		return !shape.OneOf(a.text, at, "-<|>&")
	}
	if !strings.Contains(name, "_") && name != "password" && name != "PASSWORD" && name != "requirepass" {
		return false
	}
	from, _ := shape.Line(a.text, a.start, a.start, 2*maxName)
	lead := a.text[from:a.start]
	switch name {
	case "requirepass":
		return a.startsLine()
	case "PASSWORD", "password":
		if shape.OneOf(a.text, at, "'") {
			return name == "PASSWORD" || strings.HasSuffix(lead, "with ")
		}
		words := strings.Fields(a.text[max(0, a.start-2*maxName):a.start])
		return len(words) >= 4 && words[len(words)-2] == "login" && words[len(words)-4] == "machine"
	}
	return strings.HasSuffix(lead, "ENV ") || strings.HasSuffix(lead, " set ") || strings.HasSuffix(lead, "setx ") ||
		(strings.HasSuffix(lead, "/:") && strings.Contains(lead, " set //"))
}

// startsLine reports whether only indentation, a line number, a list mark or a diff mark is before the name.
func (a assignment) startsLine() bool {
	from, _ := shape.Line(a.text, a.start, a.start, maxName)
	lead := strings.TrimLeft(a.text[from:a.start], " \t0123456789→|:+-#>")
	return lead == "" || lead == "export "
}

// literal returns the range of the value, if it is data and not code.
func (a assignment) literal(kind shape.Kind) (start, end int, ok bool) {
	if start, end, ok := a.blockScalar(); ok {
		return start, end, kind == shape.Password || kind == shape.Secret
	}
	text := a.text
	at := a.value
	if (shape.OneOf(text, at, "[") && shape.OneOf(text, at+1, quotes)) || (shape.OneOf(text, at, "br") && shape.OneOf(text, at+1, `"'`)) {
		at++
	}
	if shape.OneOf(text, at, quotes) {
		start, end, closed := quoted(text, at)
		// In "password=" + x, the quote closes a literal and opens none.
		return start, end, (closed || end == len(text)) && !a.closesLiteral(at) && (a.operator != "," || a.isPair(kind, start, end))
	}
	switch {
	case a.operator == "," || a.operator == ":=" || a.operator == "=>" || (shape.OneOf(text, at, `\`) && shape.OneOf(text, at+1, `\"'n`)):
		return 0, 0, false
	case a.operator == ":-":
		end = wordEnd(text, at, "}")
		return at, end, strings.HasPrefix(text[end:], "}")
	case kind == shape.Authorization || kind == shape.Cookie:
		_, end = shape.Line(text, at, at, maxValue)
		return at, wordEnd(text, end, "\"'`;,"), a.operator != " " || kind == shape.Cookie
	case a.operator == ">":
		end = wordEnd(text, at, "<")
		return at, end, strings.HasPrefix(text[end:], "</")
	case a.operator == " ":
		start, end = argument(text, at)
		return start, end, !a.describesFlag(start, end)
	case a.operator == "=" && at == a.end+1:
		return a.tight()
	}
	return a.spaced(kind)
}

// closesLiteral reports whether the quote at the offset ends a short string literal that holds the name.
func (a assignment) closesLiteral(at int) bool {
	from, _ := shape.Line(a.text, a.start, a.start, 2*maxName)
	return strings.Count(a.text[from:at], a.text[at:at+1])%2 == 1 && shape.OneOf(a.text, at+1, " +,);.}]\n")
}

// isPair tells ("DB_PASSWORD", "hunter2") and ["--password", "x"] from a list of names.
func (a assignment) isPair(kind shape.Kind, start, end int) bool {
	value := a.text[start:end]
	if a.text[a.start] == '-' {
		return !strings.HasPrefix(value, "-")
	}
	return shape.OneOf(a.text, a.start-2, "([") && shape.OneOf(a.text, end+1, ")]") && !strings.Contains(value, "%") &&
		(kind == shape.Authorization || kind == shape.Cookie || (!strings.Contains(value, " ") && (shape.Digit.Any(value) || !shape.Lower.Any(a.name()))))
}

// describesFlag tells help text and prose, such as "--password PASSWORD" and "use --password to", from a command.
func (a assignment) describesFlag(start, end int) bool {
	value := a.text[start:end]
	switch value {
	case "the", "and", "flag", "option", "argument", "when", "with", "for", "instead", "was", "are", "can", "must", "options", "flags", "arguments":
		return true
	}
	return start > a.end+1 || shape.Upper.All(value)
}

// tight reads NAME=value, as in .env files, command lines, connection strings and queries.
func (a assignment) tight() (start, end int, ok bool) {
	text, start := a.text, a.value
	env := !shape.Lower.Any(a.name())
	from, to := shape.Line(text, a.start, start, maxValue)
	switch {
	case strings.HasSuffix(a.name(), "PWD") && shape.OneOf(text, start, "/") && (a.name() == "PWD" || a.name() == "OLDPWD"):
		return 0, 0, false
	case shape.OneOf(text, a.start-1, "?&#") && a.start > from+1:
		return start, wordEnd(text, start, "&\"'`\\<>)"), true
	case shape.OneOf(text, start, "{") && shape.OneOf(text, a.start-1, ";"):
		return start, start + strings.IndexByte(text[start:to], '}') + 1, true
	case shape.OneOf(text, a.start-1, ";") || (strings.HasSuffix(text[from:a.start], "; ") && !env):
		if i := strings.IndexAny(text[start:to], ";\""); i >= 0 && text[start+i] == ';' {
			return start, start + i, true
		}
		return start, wordEnd(text, start, ";\"'`\\"), true
	case a.startsLine():
		return a.wholeLine(env, from, to)
	}
	start, end = argument(text, start)
	if env || text[a.start] == '-' {
		return start, end, !shape.OneOf(text, end-1, "([")
	}
	if i := strings.IndexByte(text[start:end], '&'); i > 0 && shape.OneOf(text, shape.Word.End(text, start+i+1), "=") {
		end = start + i // the next field of a form
	}
	return start, end, !shape.Code(text[start:end]) && text[start:end] != a.name()
}

// wholeLine reads an assignment that starts the line text[from:to].
func (a assignment) wholeLine(env bool, from, to int) (start, end int, ok bool) {
	text, start := a.text, a.value
	end = wordEnd(text, start, "")
	if i := strings.IndexByte(text[start:end], ';'); i > 0 && !env && shape.OneOf(text, (shape.Letter|shape.Blank).End(text, start+i+1), "=") {
		return start, start + i, true // the first field of a connection string
	}
	// The rest of a .env line belongs to the value, unless it reads as a command or a comment.
	if rest := strings.TrimRight(text[end:max(end, to)], " \r"); env && from == a.start && strings.Count(rest, " ") >= 2 && (shape.Lower | shape.Blank).All(rest) && shape.Letter.All(text[start:end]) {
		end += len(rest)
	}
	if i := strings.Index(text[start:end], `\n`); i >= 0 && strings.Contains(text[start+i:end], "=") {
		end = start + i // lines that are still escaped
	}
	value := text[start:end]
	return start, end, (env && !strings.HasPrefix(value, "os.")) || !shape.Code(value) || (from == a.start && shape.Name.All(value) && (shape.Digit.Any(value) || !strings.Contains(value, ".")))
}

// spaced reads name: value and name = value, which are as often code or prose as configuration.
func (a assignment) spaced(kind shape.Kind) (start, end int, ok bool) {
	text, start := a.text, a.value
	alone := a.startsLine() || a.operator == "value"
	end = wordEnd(text, start, "\"`\\")
	if alone {
		end = wordEnd(text, start, "")
	}
	value := text[start:end]
	name := a.name()
	if shape.OneOf(text, a.start-1, "/@") || !shape.Alnum.Any(value) || shape.OneOf(value, 0, "/:") || strings.HasPrefix(value, "<-") {
		return start, end, false
	}
	// With no space after the colon it is a path, a label or a scope, unless openssl reads it.
	if a.operator == ":" && start == a.end+1 && (name != "pass" || !shape.OneOf(text, a.start-1, " ")) && !alone {
		return start, end, false
	}
	lastOnLine := shape.OneOf(text, shape.Blank.End(text, end), "\r\n#")
	inConfig := alone && lastOnLine && !strings.HasPrefix(name, "self.") && !strings.HasPrefix(name, "this.")
	switch {
	case shape.Digit.All(strings.TrimRight(value, ",;)}")):
		return start, end, inConfig && kind == shape.Password && len(value) > 3 && shape.Digit.All(value)
	case inConfig && a.operator != "=" && isScalar(kind, name, value):
		return start, end, true
	case shape.Code(value) || name == "PASS" || (kind != shape.Password && a.operator == "=" && shape.Identifier(value) && !shape.Digit.At(value, len(value)-1)):
		return start, end, false
	case (shape.Letter | shape.Dash).All(strings.TrimRight(value, ".,:")):
		return start, end, inConfig && !strings.Contains(strings.ToLower(name), value) && (a.operator != "=" || (len(value) > 5 && !shape.OneOf(text, a.start-1, "\t")))
	}
	return start, end, true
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
