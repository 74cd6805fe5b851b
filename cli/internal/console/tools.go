package console

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// HookTool is the program that agent hooks and git hooks start.
const HookTool = "trace-hook"

// Sibling finds another of our tools: beside the running one, so that both are
// of one release, or else on PATH.
func (c Console) Sibling(name string) (string, error) {
	if path, ok := c.beside(name); ok {
		return path, nil
	}
	path, err := c.Env.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s is not beside this program or on PATH: install all the Trace tools into one folder", name)
	}
	return path, nil
}

// Umbrella finds the trace command. The bare name is trusted only beside the
// running tool, because macOS has a trace of its own on PATH.
func (c Console) Umbrella() (string, error) {
	if path, ok := c.beside("trace"); ok {
		return path, nil
	}
	return c.Sibling("git-trace")
}

func (c Console) beside(name string) (string, bool) {
	program := c.Program()
	path, err := exec.LookPath(filepath.Join(filepath.Dir(program), name))
	return path, err == nil && filepath.IsAbs(program)
}
