package native

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestLatestSkipsRecordsWithoutAValue(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	model := func(record gjson.Result) string { return record.Get("model").Str }
	assert.Empty(t, Latest(path, model))
	require.NoError(t, os.WriteFile(path, []byte("{\"model\":\"a\"}\n{\"model\":\"b\"}\n{}\n{\"model\":\"torn"), 0o600))
	assert.Equal(t, "b", Latest(path, model))
}

func TestWithoutDropsOnlyTheNamedMembers(t *testing.T) {
	record := gjson.Parse(`{"a":1,"b":{"a":2,"c":3},"c":[{"a":4}]}`)
	assert.Equal(t, `{"b":{"a":2},"c":[{"a":4}]}`, string(Without(record, "a", "b.c", "c.a")))
}
