package claude

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"
)

func TestOnlyLongContentIsEmptied(t *testing.T) {
	t.Parallel()
	long := strings.Repeat(`\"content\":\"x\"\n\\`, 40)
	for record, want := range map[string]string{
		`{"content":"LONG","a":[{"content":"LONG"}],"id":"LONG"}`: `{"content":"","a":[{"content":""}],"id":"LONG"}`,
		`{"content":"","a":{"content":"short"},"b":"content"}`:    `{"content":"","a":{"content":"short"},"b":"content"}`,
		`{"old_content":"LONG","content":["LONG"]}`:               `{"old_content":"LONG","content":["LONG"]}`,
	} {
		got := withoutContent(gjson.Parse(strings.ReplaceAll(record, "LONG", long)))
		assert.Equal(t, want, strings.ReplaceAll(got.Raw, long, "LONG"))
	}
}
