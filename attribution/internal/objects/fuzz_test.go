package objects

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func deflate(text string) []byte {
	var out bytes.Buffer
	writer := zlib.NewWriter(&out)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return out.Bytes()
}

func put(t testing.TB, dir, name string, data []byte) {
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, data, 0o600))
}

func FuzzLooseObject(f *testing.F) {
	for _, seed := range []string{"blob 3\x00abc", "tree 0\x00", "blob 2\x00abc", "blob 4\x00abc", "blob -1\x00", "blob 99999999999\x00", "blob 3"} {
		f.Add([]byte(seed), true)
	}
	f.Add(deflate("blob 3\x00abc")[:12], false)
	const limit = 64
	dir, fuzzed, good := f.TempDir(), strings.Repeat("a", 40), strings.Repeat("b", 40)
	put(f, dir, "objects/bb/"+good[2:], deflate("blob 4\x00good"))
	f.Fuzz(func(t *testing.T, stored []byte, compress bool) {
		if compress {
			stored = deflate(string(stored))
		}
		put(t, dir, "objects/aa/"+fuzzed[2:], stored)
		loose := Loose{CommonDir: dir}
		if kind, data := loose.object(fuzzed, limit); kind != "" {
			inflater, err := zlib.NewReader(bytes.NewReader(stored))
			require.NoError(t, err)
			whole, err := io.ReadAll(inflater)
			require.NoError(t, err)
			header, content, _ := strings.Cut(string(whole), "\x00")
			assert.True(t, strings.HasPrefix(header, kind+" "), header)
			assert.Equal(t, content, string(data))
			assert.LessOrEqual(t, len(data), limit)
		}
		_, data := loose.object(good, limit)
		assert.Equal(t, "good", string(data), "the next object, through the same inflater")
	})
}

func FuzzLooseRef(f *testing.F) {
	id, outside := strings.Repeat("a", 40), strings.Repeat("b", 40)
	for _, head := range []string{"ref: refs/heads/main\n", id + "\r\n", "ref: refs/heads/../../outside", "ref: outside", "ref: refs/heads/.invalid"} {
		f.Add(head, id+"\n")
	}
	f.Add("ref: refs/heads/main\n", "ref: refs/heads/main\n")
	dir := f.TempDir()
	put(f, dir, "outside", []byte(outside))
	f.Fuzz(func(t *testing.T, head, branch string) {
		put(t, dir, "HEAD", []byte(head))
		put(t, dir, "refs/heads/main", []byte(branch))
		loose := Loose{GitDir: dir, CommonDir: dir}
		got, _ := loose.resolve("HEAD")
		assert.Regexp(t, `^([0-9a-f]{40}|[0-9a-f]{64})?$`, got)
		assert.Contains(t, head+" "+branch, got, "the id comes from HEAD or a branch")
		if head == "ref: refs/heads/main\n" && IsID(strings.TrimSpace(branch)) {
			assert.Equal(t, strings.TrimSpace(branch), got)
		}
	})
}

func FuzzBatchReply(f *testing.F) {
	for _, seed := range []string{"a blob 3\nabc\n", "a blob 0\n\n", "a b missing\n", "a blob 9\n123456789\n", "a blob 5\nab", "\n", "a blob -1\n", "a blob -2\n"} {
		f.Add(seed)
	}
	const limit = 8
	f.Fuzz(func(t *testing.T, text string) {
		// As git's whole output.
		batch := Batch{out: bufio.NewReader(strings.NewReader(text))}
		if id, data, err := batch.read(limit); err == nil {
			header, rest, _ := strings.Cut(text, "\n")
			assert.True(t, strings.HasPrefix(header+"\n", id) && strings.HasPrefix(rest, string(data)))
			assert.LessOrEqual(t, len(data), limit)
		}

		// As an object's content, which must not be taken for the next reply.
		batch.out.Reset(strings.NewReader(fmt.Sprintf("a blob %d\n%s\nb missing\nc blob 1\nx\n", len(text), text)))
		_, data, err := batch.read(limit)
		if len(text) > limit {
			require.ErrorIs(t, err, ErrTooLarge)
		} else {
			require.NoError(t, err)
			assert.Equal(t, text, string(data))
		}
		_, _, err = batch.read(limit)
		require.ErrorIs(t, err, fs.ErrNotExist)
		id, data, err := batch.read(limit)
		require.NoError(t, err)
		assert.Equal(t, "c x", id+" "+string(data))
	})
}
