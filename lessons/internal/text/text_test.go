package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnExcerptHoldsNoPartOfAKey(t *testing.T) {
	t.Parallel()
	for whole, want := range map[string]string{
		"run --with a1b2c3d4e5f6g7 now": "run --with ",
		"run --with abcdefghijklmn now": "run --with abcdefghi",
		"run a1b2c3d4e5f6g7h8 now":      "run a1b2c3d4e5f6g7h8",
		"run a1b2c3d4e5f6":              "run a1b2c3d4e5f6",
	} {
		assert.Equal(t, want, Excerpt(whole, 20))
	}
}
