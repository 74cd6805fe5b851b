package files_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/files"
)

func TestWritesArePrivateAndLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "a", "b")
	path := filepath.Join(dir, "file")
	require.NoError(t, files.WriteAtomic(path, []byte("old"), 0o644))
	require.NoError(t, files.WriteAtomic(path, []byte("new"), files.PrivateFile))
	require.NoError(t, files.Append(path, []byte("er")))
	require.Error(t, files.WriteAtomic(dir, nil, files.PrivateFile), "a folder is not replaced")

	data, err := files.ReadLimited(path, 5)
	require.NoError(t, err)
	assert.Equal(t, "newer", string(data))
	for name, mode := range map[string]os.FileMode{dir: 0o700, path: 0o600} {
		info, err := os.Stat(name)
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm())
		siblings, err := os.ReadDir(filepath.Dir(name))
		require.NoError(t, err)
		assert.Len(t, siblings, 1)
	}

	_, err = files.ReadLimited(path, 4)
	require.ErrorIs(t, err, files.ErrTooLarge)
	_, err = files.ReadLimited(dir, 4)
	require.ErrorIs(t, err, files.ErrNotRegular)
}

func TestLockExcludesUntilReleased(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "locks", "one")
	unlock, err := files.Lock(t.Context(), path)
	require.NoError(t, err)

	short, cancel := context.WithTimeout(t.Context(), 20e6)
	defer cancel()
	_, err = files.Lock(short, path)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	unlock()
	unlock, err = files.Lock(t.Context(), path)
	require.NoError(t, err)
	unlock()
}

func TestResolveAndWithin(t *testing.T) {
	t.Parallel()
	dir := files.Resolve(t.TempDir())
	require.NoError(t, os.Mkdir(filepath.Join(dir, "real"), 0o755))
	require.NoError(t, os.Symlink("real", filepath.Join(dir, "link")))

	rel, inside := files.Within(dir, files.Resolve(filepath.Join(dir, "link", "not", "yet")))
	assert.True(t, inside)
	assert.Equal(t, "real/not/yet", rel)
	_, inside = files.Within(dir, dir+"-sibling")
	assert.False(t, inside)
}

func TestNoLineIsLostWhenTheBufferGrows(t *testing.T) {
	t.Parallel()
	const count = 3000
	line := func(n int) string { return strconv.Itoa(n) + strings.Repeat("x", n) }
	var input strings.Builder
	for n := range count {
		input.WriteString(line(n) + "\n")
	}
	lines := files.NewLines(strings.NewReader(input.String()))
	for n := range count {
		got, err := lines.Next()
		require.NoError(t, err)
		require.Equal(t, line(n), string(got))
	}
	_, end := lines.Span()
	assert.EqualValues(t, input.Len(), end)
}

func TestLines(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 600<<10)
	lines := files.NewLines(io.MultiReader(
		strings.NewReader("\ufeff\ufeffone\r\n\n"+long+"\n"),
		strings.NewReader(strings.Repeat("y", files.MaxLine+1)),
		strings.NewReader("\nlast")))
	var got []string
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			require.ErrorIs(t, err, files.ErrLineTooLong)
			line = []byte("skipped")
		}
		got = append(got, string(line))
	}
	assert.Equal(t, []string{"one", long, "skipped", "last"}, got)
	assert.Equal(t, 5, lines.Number())
}
