package authorship_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/team/internal/authorship"
)

func TestVersion1(t *testing.T) {
	t.Parallel()
	stored, err := os.ReadFile("testdata/statement-v1.json")
	require.NoError(t, err)
	commit := strings.Repeat("a", 40)

	records, err := authorship.Parse(stored)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{commit: authorship.Digest([]byte("record"))}, records)
	encoded, err := authorship.Encode(map[string][]byte{commit: []byte("record")})
	require.NoError(t, err)
	// in-toto wants each subject's name once, and no reader goes by it.
	uniquelyNamed := strings.Replace(string(stored), `"git.commit"`, `"git.commit.`+commit+`"`, 1)
	assert.JSONEq(t, uniquelyNamed, string(encoded))

	_, err = authorship.Parse([]byte(strings.Replace(string(stored), "authorship/v1", "other/v1", 1)))
	assert.ErrorContains(t, err, "not an authorship statement")
}

func FuzzParse(f *testing.F) {
	stored, err := os.ReadFile("testdata/statement-v1.json")
	require.NoError(f, err)
	f.Add(stored)
	f.Add([]byte(`{"payload":"e30="}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, parse := range []func([]byte) (map[string]string, error){authorship.Parse, authorship.Claimed} {
			records, _ := parse(data)
			for _, digest := range records {
				assert.NotEmpty(t, digest)
			}
		}
	})
}
