package publish

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMemo(t *testing.T) {
	t.Parallel()
	stored := readMemo("testdata/redaction-v1.json")
	assert.Equal(t, memo{Version: 1, Document: "sha256:0123", Fingerprint: "4567"}, stored)
	path := filepath.Join(t.TempDir(), "memo")
	stored.save(path)
	assert.Equal(t, stored, readMemo(path))
	for _, unusable := range []string{`{"version":2,"document":"a"}`, `{"version":1,"docu`} {
		require.NoError(t, os.WriteFile(path, []byte(unusable), 0o600))
		assert.Zero(t, readMemo(path))
	}
}
