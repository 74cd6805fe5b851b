package pointer

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const picture = "\x89PNG and some more bytes"

func finder() *Finder {
	f := &Finder{Unwrap: func(text string) (string, bool) { return strings.CutPrefix(text, "1\t") }}
	f.AddText("m", "Build a <small> \"thing\".\n")
	f.AddText("tiny", "text")
	f.AddBinary("m", []byte(picture))
	return f
}

func TestReplace(t *testing.T) {
	t.Parallel()
	expand := strings.NewReplacer("$T", `Build a \u003csmall> \"thing\".`, "$B", base64.StdEncoding.EncodeToString([]byte(picture)),
		"$P", `{"type":"chainloop.replaced","digest":"d"}`, "$K", "chainloop.replaced").Replace
	for entry, want := range map[string]string{
		`{"content":"$T\n","type":"tool_result"}`:                           `{"content":[$P],"type":"tool_result"}`,
		`{"c":[{"type":"text","text":"1\t$T"}]}`:                            `{"c":[$P]}`,
		`{"source":{"type":"base64","media_type":"image/png","data":"$B"}}`: `{"source":$P}`,
		`{"n":1.0,"a":"$T\n", "url":"data:image/png;base64,$B"}`:            `{"n":1.0,"$K":$P, "$K.url":$P}`,
		`{"preview":"$T"}`:               `{"$K":$P}`,
		`{"a":["\\","$B",null]}`:         `{"a":["\\",$P,null]}`,
		`{"type":"text","a":"$T\nmore"}`: `{"type":"text","a":"$T\nmore"}`,
	} {
		assert.Equal(t, expand(want), string(Resolve(finder().Replace([]byte(expand(entry))), map[string]string{"m": "d"})))
	}
}

func FuzzReplace(f *testing.F) {
	f.Add([]byte(`{"a":[{"type":"base64","data":"Build a <small> \"thing\".\n","x":["Build a <small> \"thing\".\n"]}]}`))
	f.Fuzz(func(t *testing.T, entry []byte) {
		assert.Equal(t, json.Valid(entry), json.Valid(finder().Replace(entry)))
	})
}
