package shape

import (
	"slices"
	"strings"
)

// Kind is what the name of a variable, key or flag says about its value.
type Kind int

// The kinds of name.
const (
	Ordinary Kind = iota
	Password      // any value is a secret
	Secret        // any value of some length is
	Token         // a word with other uses, so the value must look like a credential
	Authorization
	Cookie
)

// Words splits a name in snake, kebab, dotted or camel case into lower-case words.
func Words(name string) []string {
	var words []string
	for at := 0; at < len(name); {
		if !Letter.At(name, at) {
			at++
			continue
		}
		end := Upper.End(name, at)
		if end-at > 1 && Lower.At(name, end) {
			end--
		} else {
			end = Lower.End(name, end)
		}
		words = append(words, strings.ToLower(name[at:end]))
		at = end
	}
	return words
}

// KindOf classifies a name by its last words.
func KindOf(name string) Kind {
	words := Words(name)
	for len(words) > 1 && isQualifier(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 || (len(words) > 1 && isPredicate(words[0])) {
		return Ordinary
	}
	last := words[len(words)-1]
	before := ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	switch last {
	case "authorization":
		return Authorization
	case "cookie", "cookies":
		return Cookie
	case "pass":
		return kindOfPass(name, before)
	case "pwd", "pw", "dbpass", "sshpass", "requirepass", "masterauth", "storepass", "keypass", "passcode":
		return Password
	case "key", "keys":
		return kindOfKey(name, before)
	case "token", "tokens":
		return kindOfToken(name, before, last)
	case "auth", "credential", "credentials", "creds", "secrets":
		return Token
	}
	switch {
	case hasSuffix(last, "password", "passwords", "passwd", "passphrase"):
		return Password
	case hasSuffix(last, "secret", "apikey", "secretkey", "accesskey", "privatekey", "authtoken", "accesstoken", "apitoken"):
		return Secret
	}
	return Ordinary
}

// isQualifier reports whether a last word leaves the meaning of the words before it alone.
func isQualifier(word string) bool {
	switch word {
	case "value", "base", "data", "b", "prod", "production", "dev", "staging", "old", "new", "confirmation", "plain":
		return true
	}
	return false
}

func isPredicate(word string) bool {
	switch word {
	case "is", "has", "use", "show", "hide", "allow", "require", "enable", "disable", "ask", "err", "forgot", "invalid", "missing":
		return true
	}
	return false
}

func kindOfPass(name, before string) Kind {
	switch before {
	case "first", "second", "third", "last", "next", "single", "multi", "render", "low", "high", "must", "should", "tests", "proxy", "fastcgi":
		return Ordinary
	case "":
		if name == "PASS" || name == "Pass" {
			return Token // test runners print it
		}
	}
	return Password
}

func kindOfKey(name, before string) Kind {
	switch before {
	case "api", "secret", "private", "access", "signing", "encryption", "master", "account", "auth", "license", "subscription", "client", "shared", "hmac", "jwt":
		return Secret
	case "", "public", "pub", "publishable", "cache", "primary", "foreign", "partition", "sort", "idempotency", "storage", "host", "gpg":
		return Ordinary
	}
	if !Lower.Any(name) {
		return Token
	}
	return Ordinary
}

func kindOfToken(name, before, last string) Kind {
	switch before {
	case "page", "next", "continuation", "pagination", "sync", "cancel", "cancellation", "progress", "eos", "bos", "pad", "unk", "public":
		return Ordinary
	case "access", "refresh", "auth", "api", "bearer", "private", "secret", "bot", "session":
		return Secret
	}
	switch {
	case last == "tokens":
		return Ordinary
	case before != "" && !Lower.Any(name):
		return Secret
	}
	return Token
}

func hasSuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// NamesID reports whether a JSON key is that of an identifier.
func NamesID(key string) bool {
	words := Words(key)
	return len(words) > 0 && slices.Contains([]string{"id", "ids", "uuid", "digest"}, words[len(words)-1])
}

// NamesHash reports whether the text before a value announces a hash or an identifier.
func NamesHash(lead string) bool {
	return KindOf(lead) == Ordinary && slices.ContainsFunc(Words(lead), func(word string) bool {
		switch word {
		case "hash", "sha", "md", "digest", "checksum", "sum", "integrity", "commit", "fingerprint", "etag", "cache", "idempotency",
			"go", "py", "js", "ts", "rs", "rb", "java", "json":
			return true
		}
		return false
	})
}
