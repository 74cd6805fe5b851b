package capture

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAddsForeignWords(t *testing.T) {
	t.Parallel()
	const before, command = "total = sum(a)\nother = 1\n", `sed -i 's/sum(a)/add(a)\nlog()/' f`
	for after, want := range map[string]bool{
		"total = add(a)\nlog()\nother = 1\n":     false,
		"  other = 1\n":                          false,
		"total = add(a)\nother = 1\nmine = 2\n":  true,
		"total = add(a)\nother = 1\nother = 1\n": true,
	} {
		assert.Equal(t, want, addsForeignWords(before, after, command), after)
	}
}
