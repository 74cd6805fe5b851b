package native

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOutlineEmptiesOnlyLongStrings(t *testing.T) {
	t.Parallel()
	long := strings.Repeat(`é \"x\"\n\u003c\\`, 400)
	outline := appendOutline(nil, []byte(`{"a":"b\"","text":"`+long+`","list":["`+long+`",1]}`))
	assert.JSONEq(t, `{"a":"b\"","text":"","list":["",1]}`, string(outline))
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
