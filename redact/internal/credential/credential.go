// Package credential finds secrets by where they stand, whatever they look
// like: after a telling name, in a URL, a header, a command or a key file.
package credential

import (
	"strings"

	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

// maxValue bounds the search for the end of a value that may have none.
const maxValue = 8 << 10

// Finder looks for secrets around its keywords.
type Finder struct {
	Keywords []string
	// Find appends the secrets that a keyword at the offset leads to. Keywords before resume need no call.
	Find func(found []span.Span, text string, at int) (_ []span.Span, resume int)
}

// Finders returns all finders.
func Finders() []Finder {
	return append([]Finder{
		{[]string{"pass", "pwd", "_pw", "secret", "token", "key", "cred", "auth", "cookie"}, findAssignment},
		{[]string{"://"}, findURL},
		{[]string{"@tcp(", "@unix("}, findDSN},
		{[]string{"bearer "}, findBearer},
		{[]string{"identified "}, findIdentifiedBy},
		{programNames(), findCommand},
		{[]string{"password-stdin", "sudo -s", "chpasswd", "--with-token", "passwd --stdin"}, findPiped},
		{[]string{"htpasswd ", "vault login "}, findPositional},
		{[]string{"oracle:thin:", "sqlplus "}, findOracleLogin},
		{[]string{":5432:"}, findPgpass},
		{[]string{"?sig=", "&sig=", "signature=", "?key=", "&key="}, findSignedURL},
		{[]string{"private key-----", "private key block-----"}, findPrivateKey},
		{[]string{"private-lines:"}, findPuttyKey},
		{[]string{"kind: secret", `kind: "secret`}, findKubernetesSecret},
	}, storeFinders()...)
}

func secret(start, end int, rule string) span.Span {
	return span.Span{Start: start, End: end, Rule: rule, Rank: span.Context}
}

// Named appends the secrets of text[start:end], a literal that belongs to a name of the kind.
func Named(found []span.Span, kind shape.Kind, text string, start, end int) []span.Span {
	value := text[start:end]
	rule := "secret-value"
	ok := false
	switch kind {
	case shape.Authorization:
		return authorization(found, text[:end], start)
	case shape.Cookie:
		return cookies(found, text[:end], start)
	case shape.Password:
		rule = "password"
		ok = len(value) >= 3 && !isLabel(value)
	case shape.Secret:
		ok = len(value) >= 6 && !isLabel(value) && !shape.Generic(value) && !shape.Checksum("", value)
	case shape.Token:
		ok = len(value) >= 8 && !strings.ContainsAny(value, " \n") && !shape.Checksum("", value) &&
			((shape.Digit.Any(value) && shape.Letter.Any(value) && !shape.Code(value)) || shape.Random(value) || (len(value) >= 16 && shape.Lower.All(value)))
	case shape.Ordinary:
	}
	if ok && !shape.StandIn(value) {
		found = append(found, secret(start, end, rule))
	}
	return found
}

// isLabel reports whether a value speaks of a credential, as messages and field names do.
func isLabel(value string) bool {
	if shape.Blank.At(value, 0) || shape.Blank.At(value, len(value)-1) {
		return true // the gap between two string literals
	}
	if len(value) > 200 || (shape.Digit.Any(value) && strings.Count(value, " ") < 3) {
		return false
	}
	words := shape.Words(value)
	if !strings.Contains(value, " ") {
		return len(words) > 1 && len(words) <= 3 && shape.Name.All(value) && isFieldName(words)
	}
	for _, word := range words {
		switch word {
		case "password", "passwords", "token", "key", "must", "required", "invalid":
			return true
		}
	}
	return false
}

// isFieldName reports whether all words are of the kind that names such as x-api-key are made of.
func isFieldName(words []string) bool {
	for _, word := range words {
		switch word {
		case "x", "api", "key", "access", "refresh", "auth", "token", "client", "secret", "private", "new", "current", "db", "password":
		default:
			return false
		}
	}
	return true
}

// quoted returns the content of the string literal that opens at the offset. A cut literal ends with its line.
func quoted(text string, at int) (start, end int, closed bool) {
	start = at + 1
	for end = start; end < len(text) && text[end] != '\n' && text[end] != '\r'; end++ {
		if text[end] == text[at] {
			return start, end, true
		}
		if text[end] == '\\' && !shape.OneOf(text, end+1, "\r\n") {
			end++
		}
	}
	return start, end, false
}

// wordEnd returns the end of an unquoted value: white space, a control byte or one of the stops.
// With a backslash among the stops, it ends at an escaped line end or quote.
func wordEnd(text string, at int, stops string) int {
	for ; at < len(text) && text[at] > ' '; at++ {
		if !shape.Alnum.At(text, at) && shape.OneOf(text, at, stops) && (text[at] != '\\' || shape.OneOf(text, at+1, "nr\"\\\n")) {
			break
		}
	}
	return at
}

// argument returns the value of the shell word at the offset.
func argument(text string, at int) (start, end int) {
	if shape.OneOf(text, at, `"'`) {
		if start, end, closed := quoted(text, at); closed {
			return start, end
		}
	}
	end = wordEnd(text, at, "\"'`\\")
	if end > at && text[end-1] == ';' {
		end--
	}
	return at, end
}
