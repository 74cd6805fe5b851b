//go:build linux

package platforms

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// foldingDisk mounts a file system that ignores case and Unicode form.
func foldingDisk(t *testing.T) string {
	if _, err := os.Stat("/dev/fuse"); err != nil || os.Geteuid() != 0 {
		t.Skip("mounting needs FUSE and root")
	}
	program, folder, mount := filepath.Join(t.TempDir(), "foldfs"), t.TempDir(), t.TempDir()
	build(t, "linux", program, "./internal/foldfs")
	server := exec.Command(program, folder, mount)
	server.Stderr = os.Stderr
	input, err := server.StdinPipe()
	require.NoError(t, err)
	output, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = input.Close()
		assert.NoError(t, server.Wait())
	})
	_, err = bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	return mount
}

func TestPathsSpelledOtherwiseThanOnTheDisk(t *testing.T) {
	t.Parallel()
	const composed, decomposed = "caf\u00e9.md", "cafe\u0301.md"
	w := tools.NewWorld(t).At(foldingDisk(t))
	w.Git("clone", "-q", w.Remote, "Project")
	w = w.At("Project")
	require.Equal(t, "true", w.Git("config", "core.ignorecase"))
	w.Must("trace", "init", "--claude")
	for _, name := range []string{"Notes.md", "Src/Main.py", composed, "Log.txt", "Old.py"} {
		w.Write(name, "mine = 1\n")
	}
	w.Commit("Set up")

	s := fakeclaude.Start(w.At("../PROJECT"), "Work.")
	s.Edit("notes.MD", "\n", "\n"+code("notes"))
	s.Edit(decomposed, "\n", "\n"+code("cafe"))
	s.Write("src/New.py", code("new"))
	s.Sh("cd SRC && echo 'shell = load(1)' >> main.py")
	s.Edit("Old.py", "\n", "\n"+code("old"))
	s.Sh("mv old.py Moved.py")
	w.Write("Mine.py", code("mine"))
	w.Commit("Work")
	s.Sh(`awk 'BEGIN { print "script = load(1)" }' >> log.txt && git commit -qam Script`)
	w.Git("push", "-q")

	for _, name := range []string{"Notes.md", composed, "Src/Main.py", "Log.txt", "Moved.py"} {
		assert.Equal(t, "human ai", owners(w, name), name)
	}
	assert.Equal(t, "ai", owners(w, "Src/New.py"))
	assert.Equal(t, "human", owners(w, "Mine.py"))
	assert.Equal(t, "human ai", owners(w.At("../project/src"), "MAIN.py"), "as a person may type it")
	assert.DirExists(t, w.Path(".git/chainloop-trace/local-sessions/"+s.ID))
}
