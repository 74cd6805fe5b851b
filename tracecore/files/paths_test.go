package files

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWithDrive(t *testing.T) {
	t.Parallel()
	for path, want := range map[string]string{
		"/c/x/y": "C:/x/y", "/D": "D:/", "/tmp/x": "/tmp/x", "c/x": "c/x", "//server/share": "//server/share", "/1/x": "/1/x", "/": "/",
	} {
		assert.Equal(t, want, withDrive(path))
	}
}

func TestListedName(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, name := range []string{"Notes.md", "caf\u00e9.md"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, PrivateFile))
	}
	for name, want := range map[string]string{"notes.MD": "Notes.md", "CAFE\u0301.md": "caf\u00e9.md", "other": "other"} {
		assert.Equal(t, want, listedName(dir, name))
	}
}

func TestResolveKeepsNamesApartThatTheDiskDoes(t *testing.T) {
	t.Parallel()
	dir := Resolve(t.TempDir())
	for _, name := range []string{"readme", "README", "caf\u00e9", "cafe\u0301"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, PrivateFile))
	}
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		path := filepath.Join(dir, asGitNames(entry.Name()))
		assert.Equal(t, path, Resolve(path))
	}
}
