package pattern

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMatch(t *testing.T) {
	t.Parallel()
	for expression, texts := range map[string]map[string]bool{
		`\bpytest\b(?!.*(-q|--quiet))`: {"pytest": true, "pytest -q": false, "-q pytest": true, "pytest -q; pytest": true, "pytest\n-q": true},
		`^(?!.*--dry-run)git clean`:    {"git clean": true, "git clean --dry-run": false, "x git clean": false, "git clean\n--dry-run": true},
		`rm|cp(?!.*-i|.*?-n)(?!.*-b)`:  {"rm -i": true, "cp -n": false, "cp -b": false, "cp": true},
		`a.*?(?!.*b)`:                  {"a b": true},
		`[(|]\((?!.*x)`:                {"|(": true, "|( x": false},
		`(?i)\u0041[^]b`:               {"a\nB": true},
		`a.b$`:                         {"a\nb": false, "a b\nc": false},
		Literal("--squash"):            {"merge --squash": true, "--squashed": false},
		FromPath("src/**/*.g?"):        {"/x/src/a/b/c.go": true, "src/a/cxgo": false},
		FromPath(`\.go$`):              {"a.go": true, "a.gone": false},
	} {
		p, err := Compile(Source{Source: expression})
		require.NoError(t, err, expression)
		for text, want := range texts {
			assert.Equal(t, want, p.Match(text), "%s in %q", expression, text)
		}
	}
}

func TestWhatCannotRunIsRefused(t *testing.T) {
	t.Parallel()
	for _, expression := range []string{`a(?=b)`, `(?<!a)b`, `a(?!b)`, `a(?!.*b)c`, `(a(?!.*b))`, `(?!.*b)`, `a(?!.*b)c(?!.*d)`, `^(?!.*a)*`} {
		assert.ErrorIs(t, Check(Source{Source: expression}), errLookaround, expression)
	}
	for _, expression := range []string{"", "(", `(a)\1`, `a(?!.*[z-a])`, strings.Repeat("a", maxLength+1)} {
		p, err := Compile(Source{Source: expression})
		assert.Error(t, err, expression)
		assert.False(t, p.Match(expression))
	}
}

// The needles must never rule out a text that matches.
func FuzzNeedles(f *testing.F) {
	f.Add(`git\s+(stash|clean)(?!.*-u)`, "i", "GIT Clean")
	f.Add(`a?|b+`, "", "")
	f.Add(`[Éé]+x`, "", "Éx")
	f.Fuzz(func(t *testing.T, expression, flags, text string) {
		source := Source{Source: expression, Flags: flags}
		if p, err := Compile(source); err == nil && p.Match(text) && !strings.Contains(text, "ſ") {
			assert.True(t, slices.ContainsFunc(Needles(source), func(needle string) bool { return strings.Contains(strings.ToLower(text), needle) }))
		}
	})
}
