package shape

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// isSwitch reports whether a value, in lower case, says that a credential is not in use.
func isSwitch(value string) bool {
	switch strings.NewReplacer("_", "-", " ", "-").Replace(value) {
	case "disabled", "enabled", "disable", "enable", "auto", "always", "never", "ignore", "ignored", "skip", "skipped", "prompt",
		"unused", "unknown", "missing", "absent", "present", "invalid", "expired", "revoked", "removed", "gone", "scrubbed", "deprecated",
		"not-set", "notset", "not-needed", "not-used", "not-required", "not-configured", "not-found", "no-key", "configured":
		return true
	}
	return false
}

// isPlaceholder reports whether a value is made of words, one of which says that it is not the real thing.
func isPlaceholder(value string) bool {
	if !Name.All(value) || Digit.Any(value) || Random(value) {
		return false
	}
	return slices.ContainsFunc(Words(value), func(word string) bool {
		switch word {
		case "placeholder", "dummy", "fake", "mock", "example", "redacted", "changeme", "replaceme":
			return true
		}
		return len(word) >= 3 && strings.Trim(word, "x") == ""
	})
}

// Generic reports whether a value has only the words that a key in a test or a manual is made of, as test-api-key has.
func Generic(value string) bool {
	words := Words(value)
	if len(words) < 2 || !(Letter | Dash | Underscore).All(value) {
		return false
	}
	return !slices.ContainsFunc(words, func(word string) bool {
		switch word {
		case "test", "testing", "my", "some", "a", "the", "an", "valid", "invalid", "bad", "wrong", "old", "new", "other", "sample", "stub",
			"api", "access", "refresh", "auth", "bearer", "session", "client", "private", "secret", "key", "token", "value", "id", "sk", "pk":
			return false
		}
		return true
	})
}

// A pattern starts with a repeated class or wildcard, perhaps in a group or after a fixed prefix such as sk-.
var pattern = sync.OnceValue(func() *regexp.Regexp {
	const class = `\[\^?(?:\[:[a-z]+:\]|\w-\w|\\[sSwWd]|[ &;,"'/+=_.-])+\]|\\[SswWd]|\.`
	return regexp.MustCompile(`^(?:\\K|[a-z]{2,12}[_-])?(?:\\?\((?:\?:)?)?(?:` + class + `)(?:\\?[*+]|\\?\{\d+,?\d*\\?\})(?:$|[?/|#$\\).\[(])`)
})

// isPattern reports whether a value is a regular expression that would match a secret. It may have been cut at a space or a quote.
func isPattern(value string) bool {
	return value == "[^" || (strings.ContainsAny(value, "*+{") && pattern().MatchString(value))
}

// isBlankField reports whether a value is another name whose own value is left open, as in Region=?.
func isBlankField(value string) bool {
	name, open, ok := strings.Cut(value, "=")
	return ok && Letter.All(name) && slices.Contains([]string{"?", "%s", "%v", "%d", "%q", "{}", "..."}, strings.TrimRight(open, ",;"))
}

// Generated reports whether a value mixes letters and digits in one word, as no word of a sentence and few names do.
func Generated(value string) bool {
	return len(value) >= 6 && Digit.Any(value) && Letter.Any(value) && !strings.ContainsAny(value, " /(") && (!strings.Contains(value, ".") || !Code(value))
}
