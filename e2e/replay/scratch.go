package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const gitSettings = "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"

// failure ends the replay. [run] turns it into an error.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func fatalf(format string, args ...any) { check(fmt.Errorf(format, args...)) }

// scratch has a home folder of its own, and a clone that records.
type scratch struct {
	base, bin string
	env       []string
	dev       checkout
}

// checkout is a folder in which commands run.
type checkout struct {
	dir, bin string
	env      []string
}

func newScratch(base, bin string) scratch {
	base, err := filepath.EvalSymlinks(base)
	check(err)
	git, err := exec.LookPath("git")
	check(err)
	path := strings.Join([]string{bin, filepath.Dir(git), "/usr/bin", "/bin"}, string(os.PathListSeparator))
	home := filepath.Join(base, "home")
	s := scratch{base: base, bin: bin, env: []string{"PATH=" + path, "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1", "TRACE_COMMIT_WAIT=10m"}}
	s.in(home).write(".gitconfig", gitSettings)
	s.in(base).git("init", "-q", "dev")
	s.dev = s.in(filepath.Join(base, "dev"))
	return s
}

func (s scratch) in(dir string) checkout { return checkout{dir, s.bin, s.env} }

// clone returns a clone without Trace's hooks, which has only what one branch holds.
func (s scratch) clone(name, branch string) checkout {
	s.in(s.base).git("clone", "-q", "--no-local", "--single-branch", "--branch", branch, "dev", name)
	return s.in(filepath.Join(s.base, name))
}

func (c checkout) git(args ...string) string { return c.run("git", args...) }

func (c checkout) trace(args ...string) string { return c.run(filepath.Join(c.bin, "trace"), args...) }

func (c checkout) run(program string, args ...string) string {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir = c.dir
	cmd.Env = c.env
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		fatalf("%s: %w\n%s", cmd, err, &stderr)
	}
	return string(out)
}

func (c checkout) commit(subject string) {
	c.git("add", "-A")
	c.git("commit", "-q", "--allow-empty", "-m", subject)
}

func (c checkout) write(name, text string) {
	path := filepath.Join(c.dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o600))
}

func (c checkout) remove(name string) { c.git("rm", "-q", "--ignore-unmatch", "--", ":(literal)"+name) }
