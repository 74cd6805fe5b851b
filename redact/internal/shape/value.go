package shape

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxJudged is the length above which a value is taken for neither a stand-in nor code.
const maxJudged = 200

var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		`\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*|\d|env:\w+)`, // $NAME
		`.*\$\{[A-Za-z_{ ].*|\$\(.*|\{\{.*|#\{.*\}|<%.*`,            // ${NAME}, $(command), templates
		`\{[\w.\[\]'"()]*\}|<[\w .:/-]*>|\[[A-Za-z _:-]*\]`,         // {name}, <your key>, [hidden]
		`%[A-Za-z_]+%|%\(\w+\)s|(?:%[#+.\d]*[svqdxw]\W*n?)+|@[A-Z_]+@|__[A-Z_]+__`,
		`(?:~|\.\.?|/(?:bin|dev|etc|home|mnt|opt|path|private|root|run|srv|tmp|usr|var|work|workspace|Users))(?:/.*)?`,
		`(?:op|vault|file|https?)://[^@]*|arn:aws:.*|(?:env|file):\w+`,
		`(?:process\.env|os\.environ|import\.meta\.env|secrets|env|var)\.\w+`,
		`(?i:(?:[a-z]+[_-])*(?:your|insert|replace|enter)(?:[ _-][a-z]+)+|your[a-z]+|[a-z _-]+[ _-]here)`,
		`(?i:(?:example|dummy|sample|fake|placeholder)[a-z_-]*|.*EXAMPLE(?:KEY)?)`,
		`(?i:[a-z0-9_-]{0,16}(?:x{6,}|\*{3,}|\.\.\.|…)[a-z0-9]{0,4})|(?i:x+)|[*•.#_-]+`,
	}, "|") + `)$`)
})

// StandIn reports whether a value only stands for a secret: a placeholder, a mask, a reference or a type.
func StandIn(value string) bool {
	if len(value) > maxJudged {
		return false
	}
	switch strings.ToLower(value) {
	case "", "true", "false", "null", "nil", "none", "undefined", "yes", "no", "on", "off", "empty", "unset", "n/a", "todo", "tbd",
		"string", "{string", "str", "bool", "boolean", "int", "number", "text", "bytes", "any", "object", "required", "optional",
		"redacted", "hidden", "masked", "changeme", "change_me", "change-me", "password", "passwd", "pass", "pwd", "token", "value",
		"include", "same-origin", "omit", "inherit":
		return true
	}
	// The name of a variable, such as DB_PASSWORD.
	if (Upper | Underscore).All(value) && hasSuffix(value, "_PASSWORD", "_PASS", "_TOKEN", "_KEY", "_SECRET") {
		return true
	}
	if isSwitch(strings.ToLower(value)) || isPlaceholder(value) || isPattern(value) || isBlankField(value) {
		return true
	}
	return reference().MatchString(value)
}

var selector = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[&*!$]|\[\])?[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*`)
})

// Code reports whether an unquoted value reads as an expression. A lone lower-case word, or one with digits, does not.
func Code(value string) bool {
	if len(value) > maxJudged {
		return false
	}
	if OneOf(value, 0, "([{") {
		inner := strings.TrimLeft(value, "([{")
		return len(inner) < 2 || OneOf(inner, 0, `]"'`) || OneOf(value, len(value)-1, ")]},") || Code(inner)
	}
	head := selector().FindString(value)
	rest := value[len(head):]
	switch {
	case head == "" || (Random(head) && !strings.Contains(head, ".")) || (Random(head) && len(head) > 40):
		return false
	case OneOf(rest, 0, "([{<"):
		return strings.Contains(head, ".") || OneOf(rest, len(rest)-1, "([{)]}>,;:") || (!Digit.Any(value) && !strings.ContainsAny(rest, "!@#$%^~"))
	case strings.Trim(rest, ",;)}]:") != "":
		return false
	case strings.Contains(head, "."):
		return !Digit.At(head, len(head)-1) || rest != ""
	case Digit.Any(head):
		return rest != "" && len(Words(head)) > 2
	}
	return rest != "" || !Lower.All(head)
}

// Random reports whether letters of both cases and digits alternate as they do in a generated value.
func Random(value string) bool {
	if len(value) >= 16 && (Hex | Dash).All(value) {
		return true
	}
	changes := 0
	for i := 1; i < len(value); i++ {
		a := classes[value[i-1]] & Alnum
		b := classes[value[i]] & Alnum
		if a != 0 && b != 0 && a != b && (a != Upper || b != Lower) {
			changes++
		}
	}
	return len(value) >= 12 && changes*10 >= len(value)*3
}

// UUID reports whether value is a UUID.
func UUID(value string) bool {
	return len(value) == 36 && Hex.Count(value) == 32 && value[8] == '-' && value[13] == '-' && value[18] == '-' && value[23] == '-'
}

// Checksum reports whether a value, with the text before it, is in a lockfile's or a registry's notation for a hash.
func Checksum(lead, value string) bool {
	return hasSuffix(lead, " h1:", "sha256:", "sha512:", "sha1:", "SHA256:", "sha256=", "sha512=") ||
		slices.ContainsFunc([]string{"sha1-", "sha256-", "sha384-", "sha512-", "sha256:", "sha512:", "h1:"}, func(prefix string) bool {
			return strings.HasPrefix(value, prefix)
		})
}

// Prose reports whether a value is likely to occur in ordinary text: one long English word, or a name from code.
func Prose(value string) bool {
	if len(value) <= 20 && Letter.At(value, 0) && Lower.All(value[1:]) {
		return hasSuffix(strings.TrimSuffix(value, "s"), "tion", "sion", "ment", "ator", "ing", "ity", "nes", "ble", "ive", "al", "ly", "ed", "nce", "ure", "ous", "ent", "izer")
	}
	return (Word | Dot).All(value) && strings.Contains(value, ".") && len(value) < 48 && Code(value)
}

// Identifier reports whether a value is made of words, as a name in code is.
func Identifier(value string) bool {
	return (Word | Dot).All(value) && Letter.At(value, 0) && !Random(value) && len(Words(value)) > 1
}

// Media reports whether base64 text starts with the signature of an image, a PDF, a sound or a video.
func Media(encoded string) bool {
	for _, signature := range [...]string{"iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR", "JVBERi0", "SUQz", "T2dnUw", "GkXfo"} {
		if strings.HasPrefix(encoded, signature) {
			return true
		}
	}
	return false
}

// BinaryType reports whether a MIME type is that of media, which holds no text to scan.
func BinaryType(mime string) bool {
	major, minor, _ := strings.Cut(mime, "/")
	return (major == "image" && !strings.HasPrefix(minor, "svg")) || major == "audio" || major == "video" || major == "font" || minor == "pdf"
}
