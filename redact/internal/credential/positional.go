package credential

import (
	"slices"
	"strings"

	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

// maxCommand is how far a command is read.
const maxCommand = 512

func commandPassword(found []span.Span, text string, start, end int) []span.Span {
	if value := text[start:end]; len(value) >= 3 && value[0] != '-' && !shape.StandIn(value) {
		found = append(found, secret(start, end, commandRule))
	}
	return found
}

// findPiped finds the password in echo PASSWORD | docker login --password-stdin, and the like.
func findPiped(found []span.Span, text string, at int) ([]span.Span, int) {
	if strings.HasPrefix(text[at:], "sudo -s") {
		return found, at // Keywords match in any case, and only -S reads a password.
	}
	if value, ok := pipedValue(text, at); ok {
		return commandPassword(found, text, value.start, value.end), at
	}
	return found, at
}

// findPositional finds the passwords that htpasswd -b and vault login take with no flag.
func findPositional(found []span.Span, text string, at int) ([]span.Span, int) {
	_, to := shape.Line(text, at, at, maxCommand)
	var flags string
	var words [][2]int
	for next := wordEnd(text[:to], at, ""); shape.Blank.At(text[:to], next); {
		start, end := argument(text[:to], shape.Blank.End(text[:to], next))
		word := text[start:end]
		if word == "" || slices.Contains([]string{"&&", "||", "|", ">", ">>", "#"}, word) {
			break
		}
		if word[0] == '-' {
			flags += word
		} else {
			words = append(words, [2]int{start, end})
		}
		next = end
		if shape.OneOf(text, start-1, `"'`) {
			next++
		}
	}
	if len(words) < 2 {
		return found, at
	}
	last := words[len(words)-1]
	if (strings.HasPrefix(text[at:], "htpasswd") && strings.Contains(flags, "b")) ||
		(strings.HasPrefix(text[at:], "vault") && len(words) == 2 && flags == "" && shape.Digit.Any(text[last[0]:last[1]])) {
		return commandPassword(found, text, last[0], last[1]), last[1]
	}
	return found, at
}

// findOracleLogin finds the password in jdbc:oracle:thin:user/password@host and sqlplus user/password.
func findOracleLogin(found []span.Span, text string, at int) ([]span.Span, int) {
	user := at + len("sqlplus ")
	if !shape.Blank.At(text, user-1) {
		user = at + len("oracle:thin:")
	}
	slash := shape.Word.End(text, user)
	if slash == user || !strings.HasPrefix(text[slash:], "/") {
		return found, at
	}
	end := wordEnd(text[:min(len(text), slash+maxCommand)], slash+1, "\"'`\\")
	if sign := strings.LastIndexByte(text[slash:end], '@'); sign >= 0 {
		end = slash + sign
	}
	return commandPassword(found, text, slash+1, end), end
}

// findPgpass finds the password in a line of .pgpass: host:5432:database:user:password.
func findPgpass(found []span.Span, text string, at int) ([]span.Span, int) {
	end := wordEnd(text[:min(len(text), at+maxCommand)], at, "\"'\\")
	fields := strings.SplitN(text[at+len(":5432:"):end], ":", 3)
	isName := func(field string) bool { return field == "*" || (shape.Name.All(field) && !shape.Hex.All(field)) }
	if len(fields) < 3 || !isName(fields[0]) || !isName(fields[1]) {
		return found, at
	}
	return Named(found, shape.Password, text, end-len(fields[2]), end), end
}

// findSignedURL finds the query values that grant access under a name that tells little.
func findSignedURL(found []span.Span, text string, at int) ([]span.Span, int) {
	start := at + strings.IndexByte(text[at:], '=') + 1
	name := shape.Name.Start(text, start-1, maxName)
	end := wordEnd(text[:min(len(text), start+maxCommand)], start, "&\"'`\\<>)")
	if value := text[start:end]; shape.OneOf(text, name-1, "?&") && shape.Random(value) && !shape.UUID(value) && !shape.StandIn(value) {
		found = append(found, secret(start, end, "url-signature"))
	}
	return found, start
}
