package redact_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/redact"
)

const acmeRule = "[[rules]]\nid = 'acme \"id\"'\nregex = 'ticket-(\\d{4})'\nkeywords = ['ACME']\n"

func repository(t *testing.T, config string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "repo")
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, ".gitleaks.toml"), []byte(config), 0o600))
	return dir
}

func redactWith(t *testing.T, options redact.Options, text string) string {
	t.Helper()
	r, err := redact.New(options)
	require.NoError(t, err)
	out, _ := r.String(text)
	return out
}

func TestRepositoryAddsRules(t *testing.T) {
	t.Parallel()
	const text, want = "ticket-1234 of\nAcme", "ticket-" + marker + "acme--id-] of\nAcme"
	dir := repository(t, "\ufeff[extend]\r\npath = 'more.toml'\r\n")
	more := filepath.Join(dir, "more.toml")
	require.NoError(t, os.WriteFile(more, []byte(acmeRule), 0o600))
	assert.Equal(t, want, redactWith(t, redact.Options{Repository: dir}, text))
	assert.Equal(t, want, redactWith(t, redact.Options{RulesFile: more}, text))
	assert.Equal(t, want, redactWith(t, redact.Options{Repository: dir, RulesFile: more}, text))
	assert.Equal(t, "ticket-1234", redactWith(t, redact.Options{Repository: dir}, "ticket-1234"), "no keyword")
	assert.Equal(t, text, redactWith(t, redact.Options{Repository: t.TempDir()}, text))
}

func TestRepositoryCannotWeakenRules(t *testing.T) {
	t.Parallel()
	text := githubToken("w") + " DB_PASS=hunter" + "2 acme ticket-1234"
	for config, keptOnRequest := range map[string]int{
		"[extend]\nuseDefault = true\ndisabledRules = ['github-pat']\n" + acmeRule:                       0,
		acmeRule + "[[rules]]\nid = 'github-pat'\nregex = 'never'\nentropy = 9.0":                        0,
		acmeRule + "[allowlist]\nregexes = ['.']":                                                        3,
		acmeRule + "[rules.allowlist]\nstopwords = ['123']":                                              1,
		acmeRule + "[[rules]]\nid = 'github-pat'\n[[rules.allowlists]]\nregexes = ['^ghp']":              1,
		acmeRule + "[[allowlists]]\ntargetRules = ['password']\nregexTarget = 'match'\nregexes = ['DB']": 1,
		acmeRule + "[[allowlists]]\ncondition = 'AND'\npaths = ['a']\nregexes = ['.']":                   0,
		acmeRule + "[[allowlists]]\ncondition = 'AND'\nstopwords = ['hunter']\nregexes = ['.']":          1,
	} {
		dir := repository(t, config)
		assert.Equal(t, 3, strings.Count(redactWith(t, redact.Options{Repository: dir}, text), marker), config)
		assert.Equal(t, 3-keptOnRequest, strings.Count(redactWith(t, redact.Options{Repository: dir, UnsafeAllowlists: true}, text), marker), config)
	}
}

func TestBadConfigurationIsAnError(t *testing.T) {
	t.Parallel()
	outside := filepath.Join(t.TempDir(), "outside.toml")
	require.NoError(t, os.WriteFile(outside, []byte(acmeRule), 0o600))
	for config, message := range map[string]string{
		"title = 'a'\n[[rules]\n":                              "line 2",
		"\xff\xfea\x00":                                        "UTF-16",
		"[[rules]]\nid = 'a'\nregex = '('":                     `rule "a"`,
		"[[rules]]\nregex = 'a'":                               "no id",
		"[[rules]]\nid = 'a'\nregex = 'a'\nsecretGroup = 2":    "no group 2",
		"[allowlist]\nregexes = ['(']":                         "allowlist",
		"[extend]\npath = '.gitleaks.toml'":                    "circle",
		"[extend]\npath = '.'":                                 "regular file",
		"[extend]\npath = '../beside.toml'":                    "inside",
		"[extend]\npath = 'link.toml'":                         "inside",
		"[extend]\npath = '" + filepath.ToSlash(outside) + "'": "inside",
	} {
		dir := repository(t, config)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "..", "beside.toml"), []byte(acmeRule), 0o600))
		_ = os.Symlink(outside, filepath.Join(dir, "link.toml")) // where links need a privilege, the file is just missing
		_, err := redact.New(redact.Options{Repository: dir, UnsafeAllowlists: true})
		assert.ErrorContains(t, err, message, config)
	}
}
