package reflog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCreates(t *testing.T) {
	t.Parallel()
	for message, want := range map[string]bool{
		"commit: Fast-forward": true, "commit (amend): x": true, "pull -q --rebase (pick): x": true, "merge a: Merge made by the 'ort' strategy.": true,
		"pull: Fast-forward": false, "cherry-pick: fast-forward": false, "rebase (start): checkout main": false, "reset: moving to HEAD~": false,
	} {
		log := Parse(strings.Repeat("a", 40) + " " + strings.Repeat("b", 40) + " D <d@e> 7 +0000\t" + message + "\ntorn")
		assert.Len(t, log, 1)
		assert.Equal(t, want, log[0].Creates(), message)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(strings.Repeat("a", 40) + " " + strings.Repeat("b", 40) + " D <d@e> 7 +0000\treset: x\n")
	f.Fuzz(func(t *testing.T, text string) {
		near, far, _ := Parse(text).Sources()
		for _, id := range append(near, far...) {
			assert.Contains(t, text, id)
		}
	})
}
