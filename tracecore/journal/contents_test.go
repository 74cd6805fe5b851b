package journal

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (j Journal) size(t *testing.T) (total int64) {
	entries, err := os.ReadDir(j.contentPath(""))
	require.NoError(t, err)
	for _, entry := range entries {
		info, err := entry.Info()
		require.NoError(t, err)
		total += info.Size()
	}
	return total
}

func TestVersionsOfALargeFileShareTheirPieces(t *testing.T) {
	t.Parallel()
	j := Journal{Dir: t.TempDir()}
	rows := make([]string, 6000)
	for n := range rows {
		rows[n] = fmt.Sprintf("value_%05d = compute(%05d, limit)\n", n, n)
	}
	var text string
	var name Content
	for n := range 500 {
		rows[n*11] = fmt.Sprintf("edited_%d = 1\nadded_%d = 2\n", n, n)
		text = strings.Join(rows, "")
		var err error
		name, err = j.Save([]byte(text))
		require.NoError(t, err)
	}
	t.Logf("500 versions of %d bytes take %d", len(text), j.size(t))
	assert.Less(t, j.size(t), int64(500*len(text)/10))

	require.NoError(t, j.Prune(time.Now().Add(time.Hour), map[Content]bool{name: true}))
	assert.Less(t, j.size(t), int64(len(text)*11/10))
	data, err := j.Load(name)
	require.NoError(t, err)
	assert.Equal(t, text, string(data))

	require.NoError(t, os.Remove(j.contentPath(Hash(pieces(data)[1]))))
	_, err = j.Load(name)
	assert.Error(t, err)
}
