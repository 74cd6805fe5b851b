package console

import (
	"fmt"
	"os/exec"

	"github.com/trace/trace/tracecore/git"
)

// Background starts one of our tools so that nothing waits for it: it has none of
// our streams and no terminal, and may outlive us. The channel tells how it ended.
func (c Console) Background(dir, tool string, args ...string) (<-chan error, error) {
	cmd := exec.Command(tool, args...)
	cmd.Dir = dir
	cmd.Env = git.Detached(c.Env)
	leaveSession(cmd)
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting %s: %w", tool, err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	return ended, nil
}
