package hookfile_test

import (
	"strings"
	"testing"

	"github.com/trace/trace/tracecore/hookfile"
	"github.com/stretchr/testify/assert"
)

func TestSettingsPastALimitAreRefused(t *testing.T) {
	nested := func(levels int) string {
		return "{\n\"a\":" + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1) + "}"
	}
	for text, cause := range map[string]string{
		nested(101):       "line 2: the settings are nested more than 100 levels deep",
		nested(3_000_000): "nested more than 100 levels",
		`{"a":[` + strings.Repeat("0,", 300_000) + "]}": "more than 200000 values",
		`{"a":"\`: "unexpected EOF",
		`{} /`:    "line 1",
	} {
		_, err := hookfile.Parse([]byte(text))
		assert.ErrorContains(t, err, cause)
	}

	brackets := strings.Repeat("[", 200)
	for _, text := range []string{nested(100), `{"a":"\"` + brackets + `"}`, "{} // " + brackets, "{ /*/ " + brackets + " */ }"} {
		_, err := hookfile.Parse([]byte(text))
		assert.NoError(t, err)
	}
}
