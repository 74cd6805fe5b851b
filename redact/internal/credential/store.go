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
	// mixed is set where it holds an app's plain settings beside its secrets.
	mixed bool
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
		{command: "containerapp secret set", pairs: true},
		{command: "vercel env add"},
		{command: "encrypt_string", operand: 1},
		{command: "add-generic-password", flags: "-w"},
		{command: "add-internet-password", flags: "-w"},
		{command: "secret-tool store"},
		{command: "pass insert"},
		{command: "convertto-securestring", flags: "-String", operand: 1, needs: "-AsPlainText"},

		{command: "config:set ", pairs: true, mixed: true},
		{command: "config:add ", pairs: true, mixed: true},
		{command: "env:set ", pairs: true, operand: 2, unless: "--secret", mixed: true},
		{command: "env:create ", flags: "--value", mixed: true},
		{command: " env-set ", pairs: true, mixed: true},
		{command: "eb setenv ", pairs: true, mixed: true},
		{command: "cf set-env ", operand: 3, mixed: true},
		{command: "convex env set ", pairs: true, operand: 2, mixed: true},
		{command: "clever env set ", operand: 2, mixed: true},
		{command: "travis env set ", operand: 2, mixed: true},
		{command: " set env deploy", pairs: true, mixed: true},
		{command: "dotenvx set ", operand: 2, mixed: true},
		{command: "railway variable", pairs: true, pairFlags: "--set", mixed: true},
		{command: "appsettings set ", pairs: true, mixed: true},
		{command: "connection-string set ", pairs: true, mixed: true},
		{command: "--set-env-vars", pairs: true, mixed: true},
		{command: "--update-env-vars", pairs: true, mixed: true},
		{command: "aws lambda ", pairFlags: "--environment", mixed: true},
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
		end = wordEnd(text[:min(len(text), end+maxName)], end, quotes+"=")
		end = skip(text, end, "=")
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
		value := text[w.start:w.end]
		if s.mixed && isPlainSetting(value) {
			continue
		}
		if isStorable(value) {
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

// isPlainSetting knows small numbers, versions, and the names of stages and log levels. Any other value may be a secret.
func isPlainSetting(value string) bool {
	const longestNumber = 5
	isSmall := func(part string) bool { return shape.Digit.All(part) && len(part) <= longestNumber }
	if !slices.ContainsFunc(strings.Split(value, "."), func(part string) bool { return !isSmall(part) }) {
		return true
	}
	switch strings.ToLower(value) {
	case "production", "prod", "staging", "development", "dev", "test", "preview", "trace", "debug", "info", "warn", "warning", "error", "utc":
		return true
	}
	return false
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
			case s.pairs && w.isPair(text):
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
		// A pair is stored whether or not the flag before it takes a value.
		standsAlone := i+1 == len(words) || (s.pairs && words[i+1].isPair(text))
		if !joined && !standsAlone && !isSwitch(name) {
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
