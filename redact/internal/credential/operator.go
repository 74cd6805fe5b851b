package credential

import (
	"strings"

	"github.com/trace/trace/redact/internal/keyword"
	"github.com/trace/trace/redact/internal/shape"
)

// readOperator finds what joins the name to a value, if anything does.
func (a *assignment) readOperator() bool {
	text := a.text
	at := a.end
	quoted := shape.OneOf(text, at, quotes)
	if quoted {
		at++
	}
	if value, ok := pairedValue(text, at); ok {
		return a.join(byPair, value)
	}
	if quoted && shape.OneOf(text, at, "]") {
		at++
	}
	if a.readDefault(at) {
		return true
	}
	at = shape.Blank.End(text, at)
	if strings.HasPrefix(text[at:], "==") || strings.HasPrefix(text[at:], "::") {
		return false
	}
	for _, operator := range [...]string{":=", "=>", "?=", "=", ":"} {
		if strings.HasPrefix(text[at:], operator) {
			a.join(operator, shape.Blank.End(text, at+len(operator)))
			a.skipType()
			return true
		}
	}
	switch {
	case shape.OneOf(text, at, ">") && a.follows("<"):
		return a.join(byTag, at+1)
	case quoted && shape.OneOf(text, at, ",") && shape.OneOf(text, a.start-2, "([ ,"):
		return a.join(byComma, shape.Blank.End(text, at+1))
	case !quoted && at > a.end && a.takesArgument(at):
		return a.join(bySpace, at)
	}
	return false
}

// join notes the operator and the start of the value. It always gives true.
func (a *assignment) join(operator string, value int) bool {
	a.operator = operator
	a.value = value
	return true
}

// readDefault finds the fallback of a variable, in ${NAME:-value} and env.NAME || "value".
func (a *assignment) readDefault(at int) bool {
	rest := a.text[at:]
	inBraces := strings.HasSuffix(a.text[:a.start], "${")
	if inBraces && (strings.HasPrefix(rest, ":-") || strings.HasPrefix(rest, ":=")) {
		return a.join(byDefault, at+len(":-"))
	}
	if !shape.Upper.At(a.text, a.end-1) {
		return false
	}
	rest = strings.TrimPrefix(rest, ")")
	for _, operator := range [...]string{" || ", " ?? ", " or "} {
		if value, ok := strings.CutPrefix(rest, operator); ok && shape.OneOf(value, 0, `"'`) {
			return a.join(byFallback, len(a.text)-len(value))
		}
	}
	return false
}

// skipType moves on to the literal in name: string = "value".
func (a *assignment) skipType() {
	if a.operator != ":" {
		return
	}
	end := shape.Letter.End(a.text, skip(a.text, a.value, "&"))
	value := end + len(" = ")
	if end > a.value && strings.HasPrefix(a.text[end:], " = ") && shape.OneOf(a.text, value, quotes) {
		a.join("=", value)
	}
}

// skip returns the offset after a prefix, if the text has it there.
func skip(text string, at int, prefix string) int {
	if strings.HasPrefix(text[at:], prefix) {
		return at + len(prefix)
	}
	return at
}

// pairedValue finds the value in name: NAME / value: VALUE, as YAML, JSON and XML write it.
func pairedValue(text string, at int) (int, bool) {
	// A listing has a number and an arrow before each line.
	limit := min(len(text), at+maxName)
	for at < limit && (shape.OneOf(text, at, " \t\r\n,\"'") || shape.Digit.At(text, at)) {
		at++
	}
	at = shape.Blank.End(text, skip(text, at, "→"))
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
	switch {
	case name[0] == '-':
		// One dash at the start of a line marks a diff or a list.
		isMark := !strings.HasPrefix(name, "--") && a.follows("\n") && shape.Upper.At(name, 1)
		return !isMark && !shape.OneOf(a.text, at, "-<|>&`")
	case name == "requirepass":
		return a.startsLine()
	case name == "PASSWORD", name == "password":
		return a.inSQL(at) || a.inNetrc(at)
	case !strings.Contains(name, "_"):
		return false
	}
	lead := a.lead()
	inNpmConfig := strings.HasSuffix(lead, "/:") && strings.Contains(lead, " set //")
	return inNpmConfig || strings.HasSuffix(lead, "ENV ") || strings.HasSuffix(lead, " set ") || strings.HasSuffix(lead, "setx ")
}

func (a assignment) inSQL(value int) bool {
	return shape.OneOf(a.text, value, "'") && (a.name() == "PASSWORD" || strings.HasSuffix(a.lead(), "with "))
}

// inNetrc knows "machine HOST login USER password".
func (a assignment) inNetrc(value int) bool {
	if shape.OneOf(a.text, value, "'") {
		return false
	}
	words := strings.Fields(a.text[max(0, a.start-2*maxName):a.start])
	return len(words) >= 4 && words[len(words)-2] == "login" && words[len(words)-4] == "machine"
}
