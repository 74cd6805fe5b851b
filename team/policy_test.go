package team

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const version1 = `version: 1
agents: [claude-code, codex]
models: ["claude-*"]
requireEvidence: true
noAI: [crypto/, /Makefile, "deploy/**/*.tf", ./a/b, "*.pem"]
`

func TestVersion1Policy(t *testing.T) {
	t.Parallel()
	p, err := parsePolicy([]byte("\ufeff" + version1))
	require.NoError(t, err)
	assert.True(t, p.RequireEvidence)
	for file, barred := range map[string]bool{
		"crypto/a.go": true, "lib/crypto/deep/a.go": true, "cryptography.go": false, "Makefile": true, "sub/Makefile": false,
		"deploy/main.tf": true, "deploy/a/b.tf": true, "main.tf": false, "a/b/c": true, "x/key.pem": true,
	} {
		assert.Equal(t, barred, paths(p.NoAI).hold(file), file)
	}
	assert.True(t, allows(p.Models, "gateway/anthropic/claude-opus-5"))
	assert.False(t, allows(p.Models, ""), "a model that was not reported")
	assert.False(t, allows(p.Agents, "pi"))
}

func TestAnEmptyListAllowsNothingAndNoListAll(t *testing.T) {
	t.Parallel()
	p, err := parsePolicy([]byte("agents: []\n"))
	require.NoError(t, err)
	assert.False(t, allows(p.Agents, "pi"))
	assert.True(t, allows(p.Models, "any"))
}

func TestAPolicyThatIsNotUnderstoodIsRefused(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"agents: []\nnoAi: [a]\n":            "line 2: field noAi is not a rule",
		"noAI: a\n":                          "line 1: cannot use the text `a` as a list",
		"noAI: ['!a']\n":                     "not a pattern",
		"noAI: ['a\\b']\n":                   "not a pattern",
		"exempt: [{author: a}]\n":            "exemption 1 needs an author and paths",
		"exempt: [{author: a, path: [b]}]\n": "field path is not author or paths",
		"exempt: [bot]\n":                    "as an author with paths",
		"requireHuman: ['!a']\n":             "not a pattern",
		"version: 2\n":                       "upgrade Trace",
		"version: 1\n---\nagents: []\n":      "more than one",
	} {
		_, err := parsePolicy([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func FuzzPolicy(f *testing.F) {
	f.Add(version1)
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := parsePolicy([]byte(text)); err == nil && paths(p.NoAI).hold("a/b.go") {
			assert.NotEmpty(t, p.NoAI)
		}
	})
}
