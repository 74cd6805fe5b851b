package native

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOutlineEmptiesOnlyLongStrings(t *testing.T) {
	t.Parallel()
	long := strings.Repeat(`é \"x\"\n\u003c\\`, 400)
	outline := appendOutline(nil, []byte(`{"a":"b\"","text":"`+long+`","list":["`+long+`",1]}`))
	assert.JSONEq(t, `{"a":"b\"","text":"","list":["",1]}`, string(outline))
}

func TestClosingQuoteAgreesWithTheJSONDecoder(t *testing.T) {
	t.Parallel()
	// Some of these differ from a quote, a backslash, n or t in one bit only.
	const alphabet = "\"\\ntx !\n\x02\x1f\xa2\xdc\xee\xf4"
	var parts []string
	for _, a := range []byte(alphabet) {
		for _, b := range []byte(alphabet) {
			for _, c := range []byte(alphabet) {
				parts = append(parts, string([]byte{a, b, c}))
			}
		}
	}
	for _, part := range parts {
		for shift := range 9 {
			data := []byte(`"` + strings.Repeat("x", shift) + part + `and some more"`)
			decoder := json.NewDecoder(bytes.NewReader(data))
			want := -1
			if decoder.Decode(new(string)) == nil {
				want = int(decoder.InputOffset()) - 1
			}
			require.Equal(t, want, closingQuote(data, 1), "%q", data)
		}
	}
}

func FuzzOutline(f *testing.F) {
	for _, seed := range []string{"", `\n`, `\x`, `\u12`, `\u12g4`, "\t", "\x1f", `\`, `\\`, `"`, `","b":"`, "é\x7f"} {
		f.Add(seed, uint8(len(seed)))
	}
	f.Fuzz(func(t *testing.T, part string, shift uint8) {
		filler := strings.Repeat("x", longString+int(shift))
		for _, text := range []string{filler + part, part + filler} {
			data := []byte(`{"a":"` + text + `"}`)
			assert.Equal(t, json.Valid(data), json.Valid(appendOutline(nil, data)))
		}
	})
}
