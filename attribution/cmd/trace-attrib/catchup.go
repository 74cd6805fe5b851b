package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/trace/trace/attribution/capture"
	"github.com/trace/trace/tracecore/workspace"
)

// catchUp has trace-hook record the calls whose closing hook never fired, as
// trace does before it reads. Only that tool can read the agents' transcripts.
func (c command) catchUp(ctx context.Context, ws workspace.Workspace) error {
	if !ws.Config.Enabled() || !capture.Unsettled(ws) {
		return nil
	}
	self, _ := os.Executable() // Without it, PATH is searched.
	hook, err := c.env.With("PATH=" + filepath.Dir(self)).LookPath("trace-hook")
	if err != nil {
		hook, err = c.env.LookPath("trace-hook")
	}
	if err != nil {
		return fmt.Errorf("%w: install it beside trace-attrib", err)
	}
	cmd := exec.CommandContext(ctx, hook, "catch-up")
	cmd.Dir = ws.Root
	cmd.Env = c.env
	cmd.Stderr = c.stderr
	return cmd.Run()
}
