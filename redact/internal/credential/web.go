package credential

import (
	"strings"

	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

const (
	maxUserInfo = 1024
	urlRule     = "url-password"
)

// findURL finds the password in scheme://user:password@host, even if its symbols are not escaped.
func findURL(found []span.Span, text string, at int) ([]span.Span, int) {
	start := at + len("://")
	rest := text[start:wordEnd(text[:min(len(text), start+maxUserInfo)], start, "\"`\\")]
	rest, _, _ = strings.Cut(rest, "://")
	sign := strings.IndexByte(rest, '@')
	if sign < 0 {
		return found, start
	}
	colon := strings.IndexByte(rest, ':')
	if user := rest[:sign]; shape.Word.All(user) && len(user) >= 20 && shape.Random(user) {
		return append(found, secret(start, start+sign, urlRule)), start + sign
	}
	if colon < 0 || strings.ContainsAny(rest[:colon], "/?#[,'") {
		return found, start
	}
	password := rest[colon+1:]
	end := passwordEnd(password)
	port := shape.Digit.End(password, 0)
	isPort := port > 0 && port <= 5 && shape.OneOf(password, port, "/?,'")
	if end <= 0 || isPort || shape.StandIn(password[:end]) || (shape.OneOf(password, 0, "$") && strings.Contains(password[:end], "/")) {
		return found, start
	}
	start += colon + 1
	return append(found, secret(start, start+end, urlRule)), start + end
}

// passwordEnd returns the offset of the at sign before the host: the first that a whole host follows, or else the last.
func passwordEnd(rest string) int {
	for at := 0; ; {
		i := strings.IndexByte(rest[at:], '@')
		if i < 0 {
			return at - 1
		}
		at += i + 1
		end := shape.Name.End(rest, at)
		if host := rest[at:end]; (strings.Contains(host, ".") || host == "localhost") && shape.OneOf(rest, end, "/:?,'") {
			return at - 1
		}
	}
}

// findDSN finds the password in user:password@tcp(host).
func findDSN(found []span.Span, text string, at int) ([]span.Span, int) {
	from := max(0, at-2*maxName)
	from += strings.LastIndexAny(text[from:at], " \t\n\"'`") + 1
	if i := strings.Index(text[from:at], "://"); i >= 0 {
		from += i + len("://")
	}
	if _, password, ok := strings.Cut(text[from:at], ":"); ok && !shape.StandIn(password) {
		found = append(found, secret(at-len(password), at, urlRule))
	}
	return found, at
}

// authorization appends the credential of the header value at the offset.
func authorization(found []span.Span, text string, at int) []span.Span {
	const stops = "\"'`\\,;)"
	end := wordEnd(text, at, stops)
	hasScheme := false
	switch strings.ToLower(text[at:end]) {
	case "bearer", "basic", "token", "apikey", "api-key", "key", "bot", "negotiate", "ntlm", "ssws", "dpop":
		hasScheme = true
		at = shape.Blank.End(text, end)
		end = wordEnd(text, at, stops)
	case "digest", "oauth", "aws4-hmac-sha256", "signature", "hawk", "sharedkey":
		at = shape.Blank.End(text, end)
		end = len(strings.TrimRight(text, "\"' \r\\"))
		if at < end && strings.ContainsAny(text[at:end], "=:") {
			found = append(found, secret(at, end, "authorization-header"))
		}
		return found
	default:
		if next := shape.Blank.End(text, end); next > end && shape.Name.All(text[at:end]) && shape.Random(text[next:wordEnd(text, next, stops)]) {
			at = next
			end = wordEnd(text, next, stops)
		}
	}
	value := text[at:end]
	isWord := (shape.Lower | shape.Dot).All(value) && (len(value) < 8 || shape.Blank.At(text, end) || shape.Prose(value))
	if len(value) < 4 || isWord || shape.StandIn(value) || (!hasScheme && (len(value) < 8 || shape.Code(value) || (!shape.Digit.Any(value) && !shape.Random(value)))) {
		return found
	}
	return append(found, secret(at, end, "authorization-header"))
}

// findBearer finds a bearer token whose header is out of sight.
func findBearer(found []span.Span, text string, at int) ([]span.Span, int) {
	start := at + len("bearer ")
	end := (shape.Base64 | shape.Dot | shape.Equals).End(text, start)
	if value := text[start:end]; len(value) >= 16 && shape.Random(value) {
		found = append(found, secret(start, end, "authorization-header"))
	}
	return found, start
}

// cookies appends the values of the Cookie or Set-Cookie header at the offset.
func cookies(found []span.Span, text string, at int) []span.Span {
	for {
		nameEnd := (shape.Name | shape.Digit).End(text, at)
		end := nameEnd
		if nameEnd > at && shape.OneOf(text, nameEnd, "=") {
			start := nameEnd + 1
			if shape.OneOf(text, start, `"`) && shape.Alnum.At(text, start+1) {
				start++
			}
			end = wordEnd(text, start, ";\"'`\\")
			if value := text[start:end]; len(value) >= 6 && !isCookieAttribute(text[at:nameEnd]) && !shape.StandIn(value) {
				found = append(found, secret(start, end, "cookie"))
			}
		}
		// An attribute such as a date has spaces in it.
		next := strings.IndexAny(text[end:], ";'\n")
		if nameEnd == at || !shape.OneOf(text, nameEnd, "=;") || next < 0 || text[end+next] != ';' {
			return found
		}
		at = shape.Blank.End(text, end+next+1)
	}
}

func isCookieAttribute(name string) bool {
	switch strings.ToLower(name) {
	case "path", "domain", "expires", "max-age", "samesite", "priority":
		return true
	}
	return false
}
