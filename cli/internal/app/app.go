// Package app is the trace command: a table of subcommands.
package app

import (
	"context"
	"slices"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/hook"
	"github.com/trace/trace/cli/internal/lessonscmd"
	"github.com/trace/trace/cli/internal/publish"
	_ "github.com/trace/trace/cli/internal/registry/extras"
	"github.com/trace/trace/tracecore"
)

const tool = "trace"

// Main runs one command line and returns the exit status.
func Main(ctx context.Context, c console.Console, args []string) int {
	if len(args) == 0 {
		printHelp(c.Say)
		return 2
	}
	name := args[0]
	rest := args[1:]
	if name == "help" && len(rest) > 0 {
		name = rest[0]
		rest = []string{"--help"}
	}
	switch name {
	case "help", "--help", "-h":
		printHelp(c.Print)
		return 0
	case "--version", "version":
		c.Print("%s %s", tool, tracecore.Version())
		return 0
	case hook.SessionForHook:
		return hook.Session().Run(ctx, c, console.HookTool, rest)
	case "lessons":
		return lessonscmd.Run(ctx, rest, c.Dir, c.Env, c.Stdin, c.Stdout, c.Stderr)
	}
	// trace-hook starts the last one, which is not for people.
	all := append(commands(), publish.PrePush())
	if i := slices.IndexFunc(all, func(cmd console.Command) bool { return cmd.Name == name }); i >= 0 {
		return all[i].Run(ctx, c, tool, rest)
	}
	c.Say("%s: unknown command %q (see %s --help)", tool, name, tool)
	return 2
}
