package collect

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/files"
)

func TestALinePastTheLimitIsNotCopied(t *testing.T) {
	source := slices.Concat([]byte("first\n"), make([]byte, files.MaxLine+10), []byte("\nlast\n"))
	copyOf := func(size int) string {
		copied, err := io.ReadAll(withoutLongLines(bytes.NewReader(source), int64(size)))
		require.NoError(t, err)
		return string(copied)
	}
	assert.Equal(t, "first\n"+files.LongLine, copyOf(files.MaxLine+12), "while the line is being written")
	whole := copyOf(len(source))
	assert.Equal(t, "first\n"+files.LongLine+"\nlast\n", whole)

	lines := files.NewLines(bytes.NewReader([]byte(whole)))
	_, _ = lines.Next()
	_, err := lines.Next()
	require.ErrorIs(t, err, files.ErrLineTooLong)

	source[files.MaxLine/2] = '\n'
	assert.EqualValues(t, len(source), withoutLongLines(bytes.NewReader(source), int64(len(source))).Size())
}
