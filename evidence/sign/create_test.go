package sign

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAKeyIsMadeOnceAndListedFromAnyOfItsLines(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "trace", "key")
	for _, want := range []bool{true, false} {
		created, err := CreateKey(path)
		require.NoError(t, err)
		assert.Equal(t, want, created)
	}
	signer, err := LoadSigner(path, nil)
	require.NoError(t, err)
	key := signer.Key()
	public := strings.TrimPrefix(key.Line(), key.ID()+" ")

	keys, err := ParseAllowedSigners([]byte(public + " My Laptop\r\n" + public + "\n"))
	require.NoError(t, err)
	assert.Equal(t, "My-Laptop "+public, keys[0].Line())
	assert.Equal(t, key.Line(), keys[1].Line())

	key.Principals = []string{"a@example.com", "b@example.com"}
	key.ValidAfter = time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	key.ValidBefore = key.ValidAfter.AddDate(1, 0, 0)
	keys, err = ParseAllowedSigners([]byte(key.Line()))
	require.NoError(t, err)
	assert.Equal(t, []Key{key}, keys)
}
