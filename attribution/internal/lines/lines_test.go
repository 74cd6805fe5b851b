package lines

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func text(s string) Text { return Split([]byte(strings.ReplaceAll(s, "|", "\n"))) }

func TestAlign(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		old, new string
		want     Mapping
	}{
		{"a|b", "\ufeff  a\r|x|b,", Mapping{0, None, 1}},
		{"int x", "intx", Mapping{None}},
		{"f(a, b)|}", "f(|a,|b,|)|}", Mapping{0, 0, 0, 0, 1}},
		{"f(|longer|)", "f(longer)", Mapping{1}},
		{"// one two|// three", "// one|// two three", Mapping{0, 1}},
		{"run()", "// run()", Mapping{None}},
	} {
		assert.Equal(t, c.want, Align(text(c.old), text(c.new)).Mapping, c.new)
	}
}

func TestMovedBlockTakesItsBracesFromEitherEnd(t *testing.T) {
	t.Parallel()
	carried := Carry([]Pair{{Old: text("k|}|a|b|c|}|z"), New: text("k|}|z")}, {Old: text("y"), New: text("y|}|a|b|c")}})
	assert.Empty(t, carried[1].Fresh())
	short := Carry([]Pair{{Old: text("k|a|b"), New: text("k")}, {Old: text("y"), New: text("y|a|b")}})
	assert.Equal(t, []int{1, 2}, short[1].Fresh())
}

func FuzzCarry(f *testing.F) {
	f.Add("a|}|b|}|f(x, y)", "}|b|f(|x,|y)|a")
	f.Add("# a|# b|*c", "# a b|*c||")
	f.Fuzz(func(t *testing.T, before, after string) {
		old, new := text(before), text(after)
		previous := None
		for j, i := range Diff(old, new) {
			if i != None {
				require.Equal(t, old[i], new[j])
				require.Greater(t, i, previous)
				previous = i
			}
		}
		carried := Carry([]Pair{{Old: old, New: new}})[0]
		for _, origin := range carried.Origins {
			require.True(t, origin.File == None || carried.Kept[origin.Line])
		}
	})
}

func TestDigestsAreTakenOverOnlyForEqualLines(t *testing.T) {
	var digested Digested
	for _, text := range []Text{{"a", "b", "a", ""}, {"b", "c", "", "a", "a"}, nil, {"c"}} {
		digested = digested.Next(text)
		require.Len(t, digested.Sums, len(text))
		for i, key := range text {
			assert.Equal(t, Sum(key), string(digested.Sums[i][:]))
		}
	}
}
