package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const gitSettings = `[user]
name = Dev
email = dev@example.com
[init]
defaultBranch = main
[push]
autoSetupRemote = true
[gc]
auto = 0
[maintenance]
auto = false
[protocol "file"]
allow = always
`

// timeLimit ends a command that hangs. It is far above any honest run, even on a busy machine.
const timeLimit = 10 * time.Minute

// World is a scratch repository with a bare remote and a home folder of its
// own. Commands in it get Env and nothing else. Its methods fail the test on
// any error, and those that return a World leave the original as it is.
type World struct {
	T      testing.TB
	Base   string // holds home, tmp, remote.git and project
	Home   string
	Remote string // origin
	Dir    string // where commands run, at first Base/project
	Env    []string
	stdin  string
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// NewWorld makes a world whose main branch has one pushed commit, with the tools on its PATH.
func NewWorld(t testing.TB) World {
	t.Helper()
	return NewWorldIn(t, t.TempDir(), Bin(t))
}

// NewWorldIn makes a world in an empty folder. The given folders lead its PATH.
func NewWorldIn(t testing.TB, base string, path ...string) World {
	t.Helper()
	w := World{T: t}
	w.check(os.MkdirAll(filepath.Join(base, "tmp"), 0o755))
	base, err := filepath.EvalSymlinks(base)
	w.check(err)
	git, err := exec.LookPath("git")
	w.check(err)

	w.Base = base
	w.Dir = base
	w.Home = filepath.Join(base, "home")
	w.Remote = filepath.Join(base, "remote.git")
	path = slices.Concat(path, []string{filepath.Dir(git), "/usr/bin", "/bin"})
	w.Env = []string{
		"PATH=" + strings.Join(slices.Compact(path), string(os.PathListSeparator)),
		"HOME=" + w.Home, "TMPDIR=" + filepath.Join(base, "tmp"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(base), "GIT_EDITOR=true", "LANG=C.UTF-8",
		"TRACE_COMMIT_WAIT=5m", // On a busy machine, a record would else be left to the background.
	}
	w.Write("home/.gitconfig", gitSettings)
	w.Git("init", "-q", "--bare", "remote.git")
	w.Git("init", "-q", "project")

	w = w.At("project")
	w.Git("remote", "add", "origin", w.Remote)
	w.Write("README.md", "# Project\n")
	w.Commit("Start the project")
	w.Git("push", "-q", "-u", "origin", "main")
	return w
}

// At returns the world in another folder, such as "../clone".
func (w World) At(dir string) World {
	w.Dir = w.Path(dir)
	return w
}

// With returns the world with NAME=value pairs that win over earlier ones.
func (w World) With(pairs ...string) World {
	w.Env = slices.Concat(w.Env, pairs)
	return w
}

// For returns the world reporting to another test, such as a subtest.
func (w World) For(t testing.TB) World {
	w.T = t
	return w
}

// Input returns the world in which commands read text on stdin.
func (w World) Input(text string) World {
	w.stdin = text
	return w
}

// Clone clones the remote into Base/name and returns the world there.
func (w World) Clone(name string) World {
	w.T.Helper()
	dir := filepath.Join(w.Base, name)
	w.Git("clone", "-q", w.Remote, dir)
	return w.At(dir)
}

// Getenv returns a variable's value in the world.
func (w World) Getenv(name string) string {
	for _, pair := range slices.Backward(w.Env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// Path resolves a name against Dir.
func (w World) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.Dir, filepath.FromSlash(name))
}

// Command prepares a program that is found on the world's PATH, never on the caller's.
func (w World) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	w.T.Helper()
	cmd := exec.CommandContext(ctx, w.lookPath(program), args...)
	cmd.Dir = w.Dir
	cmd.Env = w.With("PWD=" + w.Dir).Env
	// A child that outlives the program must not hold the test through its output.
	cmd.WaitDelay = 5 * time.Second
	if w.stdin != "" {
		cmd.Stdin = strings.NewReader(w.stdin)
	}
	return cmd
}

func (w World) lookPath(program string) string {
	w.T.Helper()
	if strings.ContainsRune(program, '/') {
		return w.Path(program)
	}
	for _, dir := range filepath.SplitList(w.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path
		}
	}
	w.T.Fatalf("%s is not on the PATH %s", program, w.Getenv("PATH"))
	return ""
}

// Run runs a program. Any exit status is a result.
func (w World) Run(program string, args ...string) Result {
	w.T.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := w.Command(ctx, program, args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	var exit *exec.ExitError
	if ctx.Err() != nil || (err != nil && !errors.As(err, &exit) && !errors.Is(err, exec.ErrWaitDelay)) {
		w.T.Fatalf("%s %q: %v\n%s%s", program, args, errors.Join(err, ctx.Err()), &stdout, &stderr)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Must runs a program that has to succeed.
func (w World) Must(program string, args ...string) Result {
	w.T.Helper()
	result := w.Run(program, args...)
	if result.Code != 0 {
		w.check(fmt.Errorf("%s %q: exit status %d\n%s%s", program, args, result.Code, result.Stdout, result.Stderr))
	}
	return result
}

// Git runs git and returns its trimmed stdout.
func (w World) Git(args ...string) string {
	w.T.Helper()
	return strings.TrimSpace(w.Must("git", args...).Stdout)
}

// Sh runs a shell command and returns its trimmed stdout.
func (w World) Sh(command string) string {
	w.T.Helper()
	return strings.TrimSpace(w.Must("sh", "-c", command).Stdout)
}

// Commit commits everything and returns the commit's id.
func (w World) Commit(message string) string {
	w.T.Helper()
	w.Git("add", "-A")
	w.Git("commit", "-q", "--allow-empty", "-m", message)
	return w.Git("rev-parse", "HEAD")
}

// Write writes a file, making its folders.
func (w World) Write(name, content string) {
	w.T.Helper()
	w.check(os.MkdirAll(filepath.Dir(w.Path(name)), 0o755))
	w.check(os.WriteFile(w.Path(name), []byte(content), 0o644))
}

// Read returns a file's content.
func (w World) Read(name string) string {
	w.T.Helper()
	data, err := os.ReadFile(w.Path(name))
	w.check(err)
	return string(data)
}

func (w World) check(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}
