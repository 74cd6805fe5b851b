package objects

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution/internal/lines"
)

func TestComparingBytesLosesNoKey(t *testing.T) {
	whole := 0
	unshared := 0
	random := rand.New(rand.NewPCG(1, 2))
	some := func(count int) (text []string) {
		for range count {
			choices := []string{"\n", "}\r\n", "no end, ", fmt.Sprintf("  call(%d, with a few words,)\n", random.IntN(30))}
			text = append(text, choices[min(random.IntN(9), 3)])
		}
		return text
	}
	for round := range 2000 {
		old := some(random.IntN(200))
		edited := slices.Clone(old)
		for range random.IntN(6) {
			at := random.IntN(len(edited) + 1)
			edited = slices.Replace(edited, at, min(len(edited), at+random.IntN(9)), some(random.IntN(9))...)
		}
		if round%10 == 0 {
			edited = slices.Insert(edited, random.IntN(len(edited)+1), "\uFEFF")
		}
		before := []byte(strings.Join(old, ""))
		after := []byte(strings.Join(edited, ""))
		require.Equal(t, lines.Split(after), splitLike(after, version{data: before, text: lines.Split(before)}))
		lost, gained := differing(before, after)
		require.Equal(t, sorted(lines.Split(before), gained), sorted(lines.Split(after), lost))
		whole += len(edited)
		unshared += len(gained)
	}
	require.Less(t, unshared, whole/4)
}

func sorted(texts ...lines.Text) []string {
	return slices.Sorted(slices.Values(slices.Concat(texts...)))
}
