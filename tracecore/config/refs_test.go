package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/tracecore/config"
)

func TestThePlaceOfSharedRefs(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"refs/heads/trace/": "refs/heads/trace", "refs/meta/Team-1/trace": "refs/meta/Team-1/trace", "refs/trace": "refs/trace",
		"refs/heads": "", "refs": "", "trace": "", "refs/tags/trace": "", "refs//trace": "", "refs/*/trace": "", "refs/a:b/trace": "",
	} {
		parsed, err := config.Parse([]byte("traceShareRefs: " + text + "\r\n"))
		if want == "" {
			assert.ErrorContains(t, err, "refs/heads/trace", text)
		} else if assert.NoError(t, err) {
			assert.Equal(t, want, parsed.ShareRefs)
		}
	}
}
