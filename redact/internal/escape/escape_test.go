package escape

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/redact/internal/span"
)

func TestLocateLeavesColourAroundASpan(t *testing.T) {
	t.Parallel()
	const source = `a%3D\033[1mb` + "\x1b[K" + `\u00e9` + "\x1b[0m!"
	require.Equal(t, "a=bé!", Scheme(Loose).Decode(source))
	s := Scheme(Loose).Locate(source, []span.Span{{Start: 2, End: 5}})[0]
	assert.Equal(t, "b\x1b[K"+`\u00e9`, source[s.Start:s.End])
}

func FuzzJSON(f *testing.F) {
	f.Add(`a\n\"\\\/\u00e9\ud83d\ude00\ud83dx`)
	f.Fuzz(func(t *testing.T, source string) {
		decoded := Scheme(JSON).Decode(source)
		var want string
		if !utf8.ValidString(source) || json.Unmarshal([]byte(`"`+source+`"`), &want) != nil {
			return
		}
		require.Equal(t, want, decoded)
		var spans []span.Span
		for at, r := range decoded {
			spans = append(spans, span.Span{Start: at, End: at + utf8.RuneLen(r)})
		}
		var joined strings.Builder
		for _, s := range Scheme(JSON).Locate(source, spans) {
			joined.WriteString(source[s.Start:s.End])
		}
		require.Equal(t, source, joined.String())
	})
}
