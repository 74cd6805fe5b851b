package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/trace/trace/e2e/internal/fakeclaude"
)

const (
	pastFile = "courier/settings.py"
	pastCode = `"""Settings, read from the environment."""

import os

TIMEOUT = float(os.environ.get("COURIER_TIMEOUT", "10"))
USER_AGENT = os.environ.get("COURIER_USER_AGENT", "courier/1")
`
)

// past is the project before Trace: one session that no hook saw, and its commit.
func (s story) past() {
	session := &fakeclaude.Past{ID: "3f9a6c20-81d4-4b7e-a5c3-0e6d2b7f4a19", Folder: s.project, Model: "claude-sonnet-4-5", Now: s.now}
	session.Prompt("Read the timeout from the environment. Slow receivers need ten seconds.")
	session.Create(pastFile, pastCode)
	session.Reply(fakeclaude.Fields{"type": "text", "text": "The timeout now comes from COURIER_TIMEOUT, and is ten seconds by default."})
	s.write(filepath.Join(s.home, ".claude", "projects", "courier", session.ID+".jsonl"), session.Transcript())
	s.write(filepath.Join(s.project, pastFile), pastCode+"DEBUG = False\n")
	s.commit("Read settings from the environment")
	s.run("git", "tag", "before-trace")
	s.tell("Claude Code", "writes the settings, before Trace is installed")
}

// show runs a command of trace, and prints it with its output.
func (s story) show(args ...string) {
	output := s.run("trace", args...)
	if s.err == nil {
		fmt.Fprintf(s.out, "\n$ trace %s\n%s", strings.Join(args, " "), output)
	}
}
