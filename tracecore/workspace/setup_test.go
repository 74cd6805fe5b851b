package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/gittest"
)

// The paths and contents in this test are the stored forms of version 1.
func TestWhichSetUpIsInForce(t *testing.T) {
	t.Parallel()
	root := files.Resolve(gittest.New(t).Root)
	home := t.TempDir()
	write := func(dir, name, content string) {
		require.NoError(t, files.WriteAtomic(filepath.Join(dir, name), []byte(content), files.PrivateFile))
	}
	expect := func(setUp SetUp, enabled bool) Workspace {
		t.Helper()
		w, err := Open(t.Context(), root, tracecore.Env{"HOME=" + home})
		require.NoError(t, err)
		assert.Equal(t, []any{setUp, enabled}, []any{w.SetUp, w.Config.Enabled()})
		return w
	}
	const local = "traceConfigVersion: 1\ntraceStorage: LOCAL\n"
	assert.Equal(t, filepath.Join(root, ".chainloop.yml"), expect(Shared, false).ConfigFile())

	write(home, ".config/trace/config.yml", local)
	write(root, ".chainloop.yml", "another: tool\n")
	write(home, ".config/trace/left-out", "# Clients\n"+root+"-other\nrelative\n")
	expect(Global, true)

	write(home, ".config/trace/left-out", "\xef\xbb\xbf"+filepath.Dir(root)+"/ \r\n\r\n")
	expect(LeftOut, false)
	write(home, ".config/trace/left-out", "\xff\xfe/\x00")
	_, err := Open(t.Context(), root, tracecore.Env{"HOME=" + home})
	require.ErrorContains(t, err, "save it as UTF-8")

	write(root, ".chainloop.yml", local)
	expect(Shared, true)
	write(root, ".git/chainloop-trace/private/clone/config.yml", local+"traceTrailer: true\n")
	w := expect(Private, true)
	assert.True(t, w.Config.Trailer)

	write(root, ".git/chainloop-trace/private/clone/stopped", "")
	expect(Stopped, false)
	require.NoError(t, w.SetStopped(false))
	expect(Private, true)
}

func TestARepositoryAtTheHomeFolderIsLeftOut(t *testing.T) {
	t.Parallel()
	root := gittest.New(t).Root
	configs := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(configs, "trace"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(configs, "trace", "config.yml"), []byte("traceStorage: LOCAL\n"), 0o600))
	w, err := Open(t.Context(), root, tracecore.Env{"HOME=" + root, "XDG_CONFIG_HOME=" + configs})
	require.NoError(t, err)
	assert.Equal(t, LeftOut, w.SetUp)
}
