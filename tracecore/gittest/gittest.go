// Package gittest makes throwaway git repositories for tests, cut off from the
// user's own home folder and git settings.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
)

const settings = `[user]
name = Dev
email = dev@example.com
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
[protocol "file"]
allow = always
`

// Repo is a folder in which a test works. Its methods fail the test on any error.
type Repo struct {
	T    testing.TB
	Root string
	Env  tracecore.Env
}

// New makes an empty repository with a home folder of its own. The arguments go to git init.
func New(t testing.TB, initArgs ...string) Repo {
	t.Helper()
	base := files.Resolve(t.TempDir())
	scratch := Repo{T: t, Root: base, Env: tracecore.Env{
		"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(base, "home"), "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true", "LANG=C.UTF-8",
	}}
	scratch.Write("home/.gitconfig", settings)
	scratch.Git(append(append([]string{"init", "-q"}, initArgs...), "project")...)
	return scratch.At("project")
}

// At returns the same surroundings in another folder, such as "../clone".
func (r Repo) At(dir string) Repo {
	r.Root = r.Path(dir)
	return r
}

// Path returns the absolute path of a name relative to the root.
func (r Repo) Path(name string) string { return filepath.Join(r.Root, filepath.FromSlash(name)) }

// Runner returns a git runner for the folder.
func (r Repo) Runner() git.Runner { return git.Runner{Dir: r.Root, Env: r.Env} }

// Git runs git and returns its output without the last line end.
func (r Repo) Git(args ...string) string {
	r.T.Helper()
	out, err := r.Runner().Line(r.T.Context(), args...)
	r.check(err)
	return out
}

// Sh runs a shell command and returns all its output, trimmed.
func (r Repo) Sh(command string) string {
	r.T.Helper()
	cmd := exec.CommandContext(r.T.Context(), "sh", "-c", command)
	cmd.Dir = r.Root
	cmd.Env = r.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.T.Fatalf("%s: %v\n%s", command, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Write writes a file, making its folders.
func (r Repo) Write(name, content string) {
	r.T.Helper()
	r.check(os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
	r.check(os.WriteFile(r.Path(name), []byte(content), 0o644))
}

// Read returns a file's content.
func (r Repo) Read(name string) string {
	r.T.Helper()
	data, err := os.ReadFile(r.Path(name))
	r.check(err)
	return string(data)
}

// Commit commits everything and returns the commit's id.
func (r Repo) Commit(message string) string {
	r.T.Helper()
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", message)
	return r.Git("rev-parse", "HEAD")
}

func (r Repo) check(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}
