package tracecore_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore"
)

func ExampleEnv() {
	env := tracecore.Env{"HOME=/home/dev", "MODE=a"}.With("MODE=b")
	fmt.Println(env.Home(), env.Get("MODE"), env.Without("MODE"))
	// Output: /home/dev b [HOME=/home/dev]
}

func TestLookPathSkipsRelativeFolders(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tool"), nil, 0o755))
	t.Chdir(dir)

	_, err := tracecore.Env{"PATH=."}.LookPath("tool")
	require.ErrorIs(t, err, exec.ErrNotFound)

	path, err := tracecore.Env{"PATH=.:" + dir}.LookPath("tool")
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(dir, "tool"), path)
}

func TestVersionOfASourceBuild(t *testing.T) {
	assert.Equal(t, "dev", tracecore.Version())
}
