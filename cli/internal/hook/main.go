// Package hook is the trace-hook command. It runs round every tool call of
// every session, so it links little, and whatever happens it lets the agent
// and git go on.
package hook

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/tracecore"
)

const help = `Captures what a coding agent does. trace init installs it as a hook.

Usage:
  trace-hook NAME [EVENT]                            capture one hook payload from stdin
  trace-hook event [--check]                         capture one neutral event, from any agent
  trace-hook session ID                              a recorded session, as a stream
  trace-hook session --agent NAME --transcript FILE  any transcript, as a stream
  trace-hook catch-up                                record calls whose closing hook never fired

A capture always exits with 0. Its failures are logged: see trace doctor.

Example:
  trace-hook session "$id" | trace-attrib | trace-redact | trace-assemble --out evidence`

// Main runs one command line and returns the exit status.
func Main(ctx context.Context, c console.Console, args []string) int {
	if len(args) == 0 {
		c.Say(help)
		return 2
	}
	switch args[0] {
	case "--help", "-h", "help":
		c.Print(help)
	case "--version":
		c.Print("%s %s", console.HookTool, tracecore.Version())
	case "session":
		return session(ctx, c, args[1:])
	case "catch-up":
		return catchUp().Run(ctx, c, console.HookTool, args[1:])
	case eventCommand:
		if slices.ContainsFunc(args, isCheckFlag) {
			return checkEvent().Run(ctx, c, console.HookTool, args[1:])
		}
		agentHook(ctx, c, args)
	case "git":
		return gitHook(ctx, c, args[1:])
	default:
		agentHook(ctx, c, args)
	}
	return 0
}

// guarded turns a panic into an error: a Go panic exits with 2, which blocks an agent's tool.
func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v: %s", cause, debug.Stack())
		}
	}()
	return work()
}
