package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A new release of gitleaks could change the pieces that we rewrite, and silently cost the speed.
func TestNearlyAllRulesAreTriedAtTheirKeyword(t *testing.T) {
	t.Parallel()
	var whole []string
	for _, rule := range builtIn() {
		if !rule.matcher().anchored {
			whole = append(whole, rule.id)
		}
	}
	assert.Less(t, len(whole), 20, whole)
	assert.NotContains(t, whole, genericID)
}

func FuzzConfiguration(f *testing.F) {
	f.Add("[[rules]]\nid = 'a'\nregex = '(a)|(b*)'\nsecretGroup = 1\n[allowlist]\nregexes = ['b']")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parse(text)
		if err != nil || parsed.check(true) != nil {
			return
		}
		var custom Custom
		custom.add(parsed, true)
		for _, rule := range NewSet(custom).Rules[len(builtIn()):] {
			found, _ := rule.Find(nil, text, 0)
			for _, s := range found {
				require.True(t, 0 <= s.Start && s.Start < s.End && s.End <= len(text))
			}
		}
	})
}
