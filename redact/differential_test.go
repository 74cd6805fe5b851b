package redact_test

import (
	"maps"
	"math/rand/v2"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zricethezav/gitleaks/v8/detect"
)

var stockDetector = sync.OnceValues(detect.NewDetectorDefaultConfig)

// sample writes a random match of the expression, in printable ASCII.
func sample(out *strings.Builder, re *syntax.Regexp, random *rand.Rand) {
	repeat := func(least, most int) {
		if most < 0 || most > least+24 {
			most = least + 24
		}
		for range least + random.IntN(most-least+1) {
			sample(out, re.Sub[0], random)
		}
	}
	switch re.Op {
	case syntax.OpLiteral:
		text := string(re.Rune)
		if re.Flags&syntax.FoldCase != 0 && random.IntN(2) == 0 {
			text = strings.ToLower(text)
		}
		out.WriteString(text)
	case syntax.OpCharClass:
		var members []rune
		for i := 0; i < len(re.Rune); i += 2 {
			for r := re.Rune[i]; r <= min(re.Rune[i+1], '~'); r++ {
				if r >= ' ' || unicode.IsSpace(r) {
					members = append(members, r)
				}
			}
		}
		out.WriteRune(members[random.IntN(len(members))])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		out.WriteByte((alnum + "  ")[random.IntN(len(alnum)+2)])
	case syntax.OpAlternate:
		sample(out, re.Sub[random.IntN(len(re.Sub))], random)
	case syntax.OpQuest:
		repeat(0, 1)
	case syntax.OpStar:
		repeat(0, -1)
	case syntax.OpPlus:
		repeat(1, -1)
	case syntax.OpRepeat:
		repeat(re.Min, re.Max)
	default:
		for _, sub := range re.Sub {
			sample(out, sub, random)
		}
	}
}

func TestNoSecretOfStockGitleaksIsLost(t *testing.T) {
	t.Parallel()
	const samplesPerRule, maxTries = 12, 400
	stock, err := stockDetector()
	require.NoError(t, err)
	r, random, compared := newRedactor(t), rand.New(rand.NewPCG(1, 2)), 0
	for _, id := range slices.Sorted(maps.Keys(stock.Config.Rules)) {
		rule := stock.Config.Rules[id]
		if rule.Path != nil {
			continue // stock gitleaks does not run it on text without a path
		}
		tree, err := syntax.Parse(rule.Regex.String(), syntax.Perl)
		require.NoError(t, err)
		hits := 0
		for try := 0; hits < samplesPerRule && try < maxTries; try++ {
			var match strings.Builder
			sample(&match, tree, random)
			text := []string{"", "first line\n", "x = \"", "é "}[try%4] + match.String() + []string{"", "\nlast line", " and more"}[try%3]
			if !slices.ContainsFunc(rule.Keywords, func(word string) bool { return strings.Contains(strings.ToLower(text), word) }) {
				text = rule.Keywords[len(rule.Keywords)-1] + " " + match.String()
			}
			out, _ := r.String(text)
			for _, finding := range stock.DetectString(text) {
				compared++
				if finding.RuleID == id {
					hits++
				}
				assert.Less(t, strings.Count(out, finding.Secret), strings.Count(text, finding.Secret), "%s in %q", finding.RuleID, text)
			}
		}
		assert.Positive(t, hits, "no sample of %s", id)
	}
	t.Logf("compared %d findings", compared)
}
