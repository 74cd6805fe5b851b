package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const gitSettings = `[user]
name = Demo
email = demo@example.com
[init]
defaultBranch = main
[push]
autoSetupRemote = true
`

// scratch is a repository with a remote and a home folder of its own. After
// the first error its methods do nothing, so that the story reads straight through.
type scratch struct {
	bin, git            string
	base, home, project string
	// now is the time in the story, which commits and conversation rows carry.
	now time.Time
	err error
}

func newScratch(base, bin string) *scratch {
	base, err := filepath.EvalSymlinks(base)
	s := &scratch{bin: bin, base: base, home: filepath.Join(base, "home"), project: filepath.Join(base, "courier"), err: err}
	s.git, err = exec.LookPath("git")
	s.fail(err)
	s.write(filepath.Join(s.home, ".gitconfig"), gitSettings)
	// The hook settings are longer than the rest of the project, and would hide it in the charts.
	s.write(filepath.Join(s.home, ".config", "git", "ignore"), ".claude/\n")
	if s.err == nil {
		s.fail(os.Mkdir(s.project, 0o755))
	}
	s.run("git", "init", "-q")
	s.run("git", "init", "-q", "--bare", "../remote.git")
	s.run("git", "remote", "add", "origin", "../remote.git")
	return s
}

func (s *scratch) fail(err error) { s.err = cmp.Or(s.err, err) }

// environment is all that a command gets: nothing of the caller's.
func (s *scratch) environment() []string {
	date := s.now.Format(time.RFC3339)
	return []string{
		"PATH=" + strings.Join([]string{s.bin, filepath.Dir(s.git), "/usr/bin", "/bin"}, string(os.PathListSeparator)),
		"HOME=" + s.home, "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date,
	}
}

// run returns the standard output of a command that has to succeed.
func (s *scratch) run(program string, args ...string) string {
	if s.err != nil {
		return ""
	}
	switch program {
	case "git":
		program = s.git
	case "trace":
		program = filepath.Join(s.bin, program)
	}
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir = s.project
	cmd.Env = s.environment()
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.fail(fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &stderr))
	}
	return string(out)
}

func (s *scratch) commit(subject string) {
	s.now = s.now.Add(20 * time.Minute)
	s.run("git", "add", "-A")
	s.run("git", "commit", "-q", "-m", subject)
}

func (s *scratch) write(path, text string) { s.save(path, text, os.O_TRUNC) }

func (s *scratch) append(path, text string) { s.save(path, text, os.O_APPEND) }

func (s *scratch) save(path, text string, mode int) {
	if s.err != nil {
		return
	}
	s.fail(os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	s.fail(err)
	if err == nil {
		_, err = file.WriteString(text)
		s.fail(cmp.Or(err, file.Close()))
	}
}
