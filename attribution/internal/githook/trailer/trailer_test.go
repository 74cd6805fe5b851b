package trailer

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAdd(t *testing.T) {
	t.Parallel()
	const line, cut = key + " a, b\n", "\n#" + scissors + "\ndiff\n"
	for message, want := range map[string]string{
		"fix: it":                      "fix: it\n\n" + line,
		"Fix\n\nSigned-off-by: D\n":    "Fix\n\nSigned-off-by: D\n" + line,
		"Fix\n" + cut:                  "Fix\n\n" + line + cut,
		"Fix\n\n" + key + " b\n# note": "Fix\n\n" + line + "# note\n",
		"\n# note\n" + cut:             "\n# note\n" + cut,
	} {
		assert.Equal(t, want, Add(message, []string{"b", "a"}, Style{Comment: "#"}))
	}
}

func FuzzAdd(f *testing.F) {
	f.Add("Fix\n\nKey: value\n more\n# note\n")
	f.Fuzz(func(t *testing.T, message string) {
		if added := Add(message, []string{"id"}, Style{Comment: "#"}); added != message {
			assert.Contains(t, Sessions(added), "id")
		}
	})
}
