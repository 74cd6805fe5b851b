package tracecore

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Env is a process environment in the form of os.Environ.
type Env []string

// Get returns the last value of name, or "".
func (e Env) Get(name string) string {
	for _, pair := range slices.Backward(e) {
		if key, value, _ := strings.Cut(pair, "="); sameVariable(key, name) {
			return value
		}
	}
	return ""
}

// With returns a copy with the NAME=value pairs added. They win over earlier values.
func (e Env) With(pairs ...string) Env {
	return slices.Concat(e, pairs)
}

// Without returns a copy that lacks the named variables.
func (e Env) Without(names ...string) Env {
	return slices.DeleteFunc(slices.Clone(e), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return slices.ContainsFunc(names, func(name string) bool { return sameVariable(key, name) })
	})
}

// Home returns the user's home folder, or "".
func (e Env) Home() string {
	if runtime.GOOS == "windows" && e.Get("USERPROFILE") != "" {
		return e.Get("USERPROFILE")
	}
	return e.Get("HOME")
}

// LookPath finds a program on this environment's PATH. Relative entries are
// skipped, so that a repository cannot supply the program.
func (e Env) LookPath(name string) (string, error) {
	for _, dir := range filepath.SplitList(e.Get("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s: %w", name, exec.ErrNotFound)
}

func sameVariable(a, b string) bool {
	return a == b || (runtime.GOOS == "windows" && strings.EqualFold(a, b))
}
