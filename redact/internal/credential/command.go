package credential

import (
	"maps"
	"slices"
	"strings"

	"github.com/trace/trace/redact/internal/keyword"
	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

const commandRule = "command-password"

// program says how a command takes a password in a flag whose name does not tell.
type program struct {
	flags []string
	// joined flags take no separate word, as mysql's -p.
	joined bool
	// separator is what stands between the user and the password, if the value has both.
	separator string
}

// programs is keyed by the start of a command's word: mysql covers mysqldump.
var programs = map[string]program{
	"mysql":     {flags: []string{"-p"}, joined: true},
	"mariadb":   {flags: []string{"-p"}, joined: true},
	"7z":        {flags: []string{"-p"}, joined: true},
	"sshpass":   {flags: []string{"-p"}},
	"mongo":     {flags: []string{"-p"}},
	"cqlsh":     {flags: []string{"-p"}},
	"login":     {flags: []string{"-p"}}, // of docker, podman, helm, az and oc
	"redis-cli": {flags: []string{"-a"}},
	"sqlcmd":    {flags: []string{"-P"}},
	"zip":       {flags: []string{"-P"}},
	"unzip":     {flags: []string{"-P"}},
	"secret":    {flags: []string{"--body"}}, // of gh
	"ldap":      {flags: []string{"-w"}},
	"smbclient": {flags: []string{"-U"}, separator: "%"},
	"curl":      {flags: []string{"-u", "--user", "--proxy-user", "-b"}, separator: ":"},
}

func programNames() []string { return slices.Sorted(maps.Keys(programs)) }

func findCommand(found []span.Span, text string, at int) ([]span.Span, int) {
	end := shape.Name.End(text, at)
	if shape.Name.At(text, at-1) || !shape.Blank.At(text, end) {
		return found, at
	}
	for name, p := range programs {
		if strings.HasPrefix(text[at:], name) {
			return p.find(found, text, end)
		}
	}
	return found, end
}

// find reads the arguments of one command, which start at the offset.
func (p program) find(found []span.Span, text string, at int) ([]span.Span, int) {
	const maxWords = 40
	resume := at
	for range maxWords {
		at = shape.Blank.End(text, at)
		if strings.HasPrefix(text[at:], "\\\n") {
			at += 2
			continue
		}
		end := wordEnd(text[:min(len(text), at+maxUserInfo)], at, "")
		word := text[at:end]
		if word == "" || word == "&&" || word == "|" || word == ";" {
			break
		}
		if s, ok := p.password(text, at, end); ok {
			return append(found, s), s.End
		}
		if shape.OneOf(word, len(word)-1, ";") {
			break
		}
		at = end
	}
	return found, resume
}

// password returns the password if text[at:end] is a flag that has one.
func (p program) password(text string, at, end int) (span.Span, bool) {
	i := slices.IndexFunc(p.flags, func(flag string) bool {
		rest, ok := strings.CutPrefix(text[at:end], flag)
		return ok && (rest == "" || len(flag) == 2 || rest[0] == '=')
	})
	if i < 0 {
		return span.Span{}, false
	}
	at += len(p.flags[i])
	if at == end && !p.joined {
		at = shape.Blank.End(text, at)
	} else if shape.OneOf(text, at, "=") {
		at++
	}
	start, end := argument(text, at)
	separator := p.separator
	if p.flags[i] == "-b" {
		separator = "=" // a cookie
	}
	if separator != "" {
		_, password, _ := strings.Cut(text[start:end], separator)
		start = end - len(password)
	}
	value := text[start:end]
	isPorts := strings.Contains(value, ":") && shape.Digit.All(strings.NewReplacer(":", "", ".", "").Replace(value))
	return secret(start, end, commandRule), len(value) >= 3 && value[0] != '-' && !isPorts && !shape.StandIn(value)
}

// findIdentifiedBy finds the password in SQL's IDENTIFIED [WITH plugin] BY 'password'.
func findIdentifiedBy(found []span.Span, text string, at int) ([]span.Span, int) {
	at += len("identified ")
	upper := shape.Upper.At(text, at)
	if keyword.HasPrefix(text[at:], "with ") {
		at = shape.Blank.End(text, shape.Word.End(text, at+len("with ")))
	}
	if !keyword.HasPrefix(text[at:], "by '") && (!upper || !strings.HasPrefix(text[at:], `BY "`)) {
		return found, at
	}
	start, end, _ := quoted(text, at+len("by "))
	return Named(found, shape.Password, text, start, end), end
}
