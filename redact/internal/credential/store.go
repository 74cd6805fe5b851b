package credential

import (
	"slices"
	"strings"

	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

const storeRule = "stored-secret"

// store is a command that puts a value into a secret store. Any of them may also get it through a pipe, a here-string or a here-document.
type store struct {
	// command is the words that tell it, in lower case.
	command string
	// flags take the value, and pairFlags a NAME=value.
	flags, pairFlags string
	// pairs is set where operands are NAME=value.
	pairs bool
	// operand is the place of the value among the operands, from 1, or 0.
	operand int
	// needs is a word without which the value is no secret, and unless one with which it is none.
	needs, unless string
}

func stores() []store {
	return []store{
		{command: "secretsmanager ", flags: "--secret-string --secret-binary"},
		{command: "ssm put-parameter", flags: "--value", unless: "String"},
		{command: "keyvault secret set", flags: "--value"},
		{command: "gcloud secrets create"},
		{command: "secrets versions add"},
		{command: "gh secret set", flags: "-b --body"},
		{command: "glab variable set", flags: "-v --value", operand: 2},
		{command: " create secret ", pairFlags: "--from-literal"},
		{command: "docker secret create"},
		{command: "podman secret create"},
		{command: "modal secret create", pairs: true},
		{command: " kv put ", pairs: true},
		{command: " kv patch ", pairs: true},
		{command: "vault write secret/", pairs: true},
		{command: " secret put "},
		{command: " secret bulk"},
		{command: "sst secret set", operand: 2},
		{command: " secrets set ", pairs: true, operand: 2},
		{command: " secrets import"},
		{command: "secrets:set", pairs: true},
		{command: "secret:create", flags: "--value"},
		{command: "user-secrets set", operand: 2},
		{command: "secrets put-secret", flags: "--string-value --bytes-value"},
		{command: "pulumi config set ", operand: 2, needs: "--secret"},
		{command: "netlify env:set", operand: 2, needs: "--secret"},
		{command: "vercel env add"},
		{command: "encrypt_string", operand: 1},
		{command: "add-generic-password", flags: "-w"},
		{command: "add-internet-password", flags: "-w"},
		{command: "secret-tool store"},
		{command: "pass insert"},
		{command: "convertto-securestring", flags: "-String", operand: 1, needs: "-AsPlainText"},
	}
}

func storeFinders() []Finder {
	var finders []Finder
	for _, s := range stores() {
		finders = append(finders, Finder{Keywords: []string{s.command}, Find: s.find})
	}
	return finders
}

func (s store) find(found []span.Span, text string, at int) ([]span.Span, int) {
	end := at + len(s.command)
	if !strings.HasSuffix(s.command, " ") {
		end = wordEnd(text[:min(len(text), end+maxName)], end, quotes)
	}
	words := commandWords(text, end)
	has := func(wanted string) bool {
		return slices.ContainsFunc(words, func(w word) bool { return text[w.start:w.end] == wanted })
	}
	if (s.needs != "" && !has(s.needs)) || (s.unless != "" && has(s.unless)) {
		return found, end
	}
	values := s.values(text, words)
	if piped, ok := pipedValue(text, at); ok {
		values = append(values, piped)
	}
	if body, ok := hereDocument(text, end); ok {
		values = append(values, body)
	}
	for _, w := range values {
		if value := text[w.start:w.end]; isStorable(value) {
			found = append(found, secret(w.start, w.end, storeRule))
		}
	}
	return found, end
}

// isStorable leaves out what names a file, and what stands for a value.
func isStorable(value string) bool {
	namesFile := strings.HasPrefix(value, "@") || strings.HasPrefix(value, "fileb://")
	return len(value) >= 3 && !namesFile && !strings.HasPrefix(value, "--") && !shape.StandIn(value)
}

// values picks the words, or the parts of them, that hold what is stored.
func (s store) values(text string, words []word) []word {
	var values []word
	operands := 0
	for i := 0; i < len(words); i++ {
		w := words[i]
		name, _, joined := strings.Cut(text[w.start:w.end], "=")
		isFlag := !w.quoted && (strings.HasPrefix(name, "-") || name == "<<<")
		if !isFlag {
			operands++
			switch {
			case s.pairs && joined && shape.Name.All(name):
				values = append(values, w.afterName(text))
			case operands == s.operand && w.mayBeValue(text):
				values = append(values, w)
			}
			continue
		}
		const shortFlag = len("-b")
		if len(name) > shortFlag && slices.Contains(strings.Fields(s.flags), name[:shortFlag]) {
			w.start += shortFlag
			values = append(values, w)
			continue
		}
		value := w.afterName(text)
		if !joined && i+1 < len(words) && !isSwitch(name) {
			i++
			value = words[i]
		}
		switch {
		case !joined && value == w:
		case name == "<<<" || slices.Contains(strings.Fields(s.flags), name):
			values = append(values, value)
		case name == s.pairFlags:
			values = append(values, value.afterName(text))
		}
	}
	return values
}

// isSwitch knows the flags of these commands that take no value.
func isSwitch(flag string) bool {
	switch flag {
	case "-", "--", "--secret", "--path", "--plaintext", "--overwrite", "--stage", "--force", "--masked", "--protected", "--silent", "-U", "-AsPlainText", "-Force":
		return true
	}
	return strings.HasPrefix(flag, "--no-") || strings.HasPrefix(flag, "--ask-")
}
