package evidence_test

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/internal/settest"
)

// withRecords is a whole stream with more records after its header.
func withRecords(t *testing.T, records ...string) *strings.Reader {
	header, rest, _ := strings.Cut(settest.Stream(t, "s", "last", true).String(), "\n")
	return strings.NewReader(header + "\n" + strings.Join(records, "\n") + "\n" + rest)
}

func withoutMaterials(t *testing.T, records ...string) *strings.Reader {
	whole, err := io.ReadAll(withRecords(t, records...))
	require.NoError(t, err)
	return strings.NewReader(regexp.MustCompile(`(?m)^\{"type":"material",.*\n`).ReplaceAllString(string(whole), ""))
}

func entryOf(stream, text string) string {
	return `{"type":"entry","stream":"` + stream + `","entry":{"text":"` + text + `"}}`
}

func TestAShortenedStreamGivesTheSameSet(t *testing.T) {
	t.Parallel()
	t.Run("with materials", func(t *testing.T) { checkShortened(t, withRecords) })
	t.Run("without", func(t *testing.T) { checkShortened(t, withoutMaterials) })
}

func checkShortened(t *testing.T, withRecords func(*testing.T, ...string) *strings.Reader) {
	// Without materials, a long run of entries is copied in one piece.
	a, c, fresh := entryOf("main", "old a"), entryOf("main", "old c"), entryOf("main", "fresh")
	long := "old b" + strings.Repeat(".", 300<<10)
	b := entryOf("main", long)
	for name, records := range map[string][]string{
		"unchanged": {a, b, c}, "longer": {a, b, c, fresh}, "inserted": {a, fresh, b, c}, "reordered": {c, a, a, b},
		"removed": {a, c}, "after a new one": {fresh, b, fresh, b}, "in another stream": {a, entryOf("child", long), c},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, whole, digest := t.TempDir(), t.TempDir(), ""
			require.NoError(t, evidence.Assemble(t.Context(), withRecords(t, a, b, c), dir, evidence.Options{Stored: func(d string) { digest = d }}))
			earlier, err := evidence.OpenEarlier(dir, digest)
			require.NoError(t, err)
			var short bytes.Buffer
			require.NoError(t, earlier.Shorten(withRecords(t, records...), &short))
			assert.NotContains(t, short.String(), `"text":"old`)
			require.ErrorContains(t, evidence.Assemble(t.Context(), bytes.NewReader(short.Bytes()), whole, evidence.Options{}), "earlier set")
			require.ErrorContains(t, evidence.Assemble(t.Context(), withRecords(t, `{"type":"reused","run":99}`), whole, evidence.Options{Earlier: earlier}), "run 99")

			require.NoError(t, evidence.Assemble(t.Context(), &short, dir, evidence.Options{Earlier: earlier}))
			require.NoError(t, evidence.Assemble(t.Context(), withRecords(t, records...), whole, evidence.Options{}))
			assert.Equal(t, load(t, whole), load(t, dir))
		})
	}
}
