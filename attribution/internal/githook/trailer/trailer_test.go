package trailer

import (
	"strings"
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

func TestManySessionsTakeSeveralLines(t *testing.T) {
	t.Parallel()
	a, b, c := strings.Repeat("a", 22), strings.Repeat("b", 22), strings.Repeat("c", 60)
	want := "Fix\n\n" + key + " " + a + ", " + b + "\n" + key + " " + c + "\n" + key + " d\n"
	assert.Equal(t, want, Add("Fix\n\n"+key+" d, "+c+"\n", []string{b, a}, Style{}))
	assert.Equal(t, want, Add(want, []string{"d"}, Style{}))
}

func FuzzAdd(f *testing.F) {
	f.Add("Fix\n\nKey: value\n more\n# note\n")
	f.Fuzz(func(t *testing.T, message string) {
		if added := Add(message, []string{"id"}, Style{Comment: "#"}); added != message {
			assert.Contains(t, Sessions(added), "id")
		}
	})
}
