package record

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func stored(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/v1.json")
	require.NoError(t, err)
	return data
}

func TestVersion1(t *testing.T) {
	t.Parallel()
	r, err := Parse(stored(t))
	require.NoError(t, err)
	assert.Equal(t, []string{"s1"}, r.Sessions())
	again, err := r.Encode()
	require.NoError(t, err)
	assert.Equal(t, string(stored(t)), string(again))

	r.Files[0].Path = "caf\xe9"
	again, _ = r.Encode()
	back, err := Parse(again)
	require.NoError(t, err)
	assert.Equal(t, r, back)
}

func TestParseRefuses(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{`"version":1`, `"version":2,"new":1`, "upgrade"},
		{`"time"`, `"prompt"`, "unknown field"},
		{`app.py`, `../app.py`, "path"},
		{`[3,4,0]`, `[2,4,0]`, "overlap"},
		{`[3,4,0]`, `[3,4,9]`, "no owner"},
		{`"lines":5`, `"lines":6`, "cover"},
		{`"lines":5`, `"lines":999999999`, "not valid"},
		{`"model":"m"`, `"model":"\u001b[2J"`, "owner"},
		{`"start":3`, `"start":6`, "digests"},
		{"\n", "{}", "not one"},
	} {
		_, err := Parse([]byte(strings.Replace(string(stored(t)), c[0], c[1], 1)))
		assert.ErrorContains(t, err, c[2], c[1])
	}
}

func FuzzParse(f *testing.F) {
	f.Add(stored(f))
	f.Fuzz(func(t *testing.T, note []byte) {
		if r, err := Parse(note); err == nil {
			again, err := r.Encode()
			require.NoError(t, err)
			_, err = Parse(again)
			require.NoError(t, err)
		}
	})
}
