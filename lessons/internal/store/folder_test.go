package store

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/lessons/internal/lesson"
	lessontext "github.com/trace/trace/lessons/internal/text"
)

func FuzzTextSurvivesTheFile(f *testing.F) {
	for _, text := range []string{"a: b\n\tc\n", "\ta\nb", "\n  a\nb", " a\n---\n", "\xff", "null"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(lessontext.Printable(text), "") // as a scan stores it
		l := lesson.New()
		l.ID, l.Slug, l.Problem, l.Tags = "a", "a", text, []string{text}
		data, err := encode(l, []byte("# note\nproblem: old # why\n"), "a")
		require.NoError(t, err)
		read, err := decode(data, "a")
		require.NoError(t, err)
		assert.Equal(t, l, read)
	})
}
