package lines

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// laidOut joins words with random spacing, line breaks and signs that formatters add.
func laidOut(random *rand.Rand, words []string) Text {
	between := []string{"", " ", " ", " ", " ", "\n", "\n", "\n", "(", ")", ";\n", ",", "'", `"`, "\n}\n", "{", "T{", "u'", "\n//\n", "\n---\n"}
	var text strings.Builder
	for _, word := range words {
		text.WriteString(word + between[random.IntN(len(between))])
	}
	return Split([]byte(text.String()))
}

func TestLettersRuleOutOnlyWhatWasNotRestyled(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	vocabulary := strings.Fields("x y item Item ITEM 0XAB 0xab 1.50 1.5 f'a' 'a' s[1:len(s)] s[1:] _a_ *a* <P> <p> new for range")
	ruledOut := 0
	restyled := 0
	for range 20000 {
		words := make([]string, 1+random.IntN(4))
		for n := range words {
			words[n] = vocabulary[random.IntN(len(vocabulary))]
		}
		s := restyler{old: laidOut(random, words), sniffed: anyDialect | dialect(random.IntN(int(2*rust)))}
		words[random.IntN(len(words))] = vocabulary[random.IntN(len(vocabulary))]
		s.new = laidOut(random, words)
		whole := region{0, len(s.old), 0, len(s.new)}
		if s.sides(whole).align().Mapping != nil {
			restyled++
			require.True(t, s.mayBeRestyled(whole), "%q to %q", s.old, s.new)
		} else if !s.mayBeRestyled(whole) {
			ruledOut++
		}
		if s.sides(whole).alignThroughout() != nil {
			require.True(t, s.hasSameLetters(whole), "%q to %q", s.old, s.new)
		}
	}
	assert.Greater(t, restyled, 1000)
	assert.Greater(t, ruledOut, 1000)
}

func TestGainedLinesAreTheLastOfTheirKind(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []int{1, 4}, Gained(Text{"a", "b", "a", "gone"}, Text{"a", "new", "b", "a", "a"}))
}

func TestALongTableOfNumbersIsNotFollowedFromEachRow(t *testing.T) {
	t.Parallel()
	s := restyler{old: Text{"heading"}, new: slices.Repeat(Text{"1,2"}, 60000)}
	assert.True(t, s.mayBeRestyled(region{0, 1, 0, len(s.new)}))
}
