// Package app is the trace command: a table of subcommands.
package app

import (
	"context"
	"slices"

	"github.com/trace/trace/cli/internal/audit"
	"github.com/trace/trace/cli/internal/completion"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/hook"
	"github.com/trace/trace/cli/internal/importcmd"
	"github.com/trace/trace/cli/internal/lessonscmd"
	"github.com/trace/trace/cli/internal/lsp"
	"github.com/trace/trace/cli/internal/mcp"
	"github.com/trace/trace/cli/internal/publish"
	_ "github.com/trace/trace/cli/internal/registry/extras"
	"github.com/trace/trace/cli/internal/report"
	"github.com/trace/trace/cli/internal/setup"
	"github.com/trace/trace/cli/internal/takeback"
	"github.com/trace/trace/cli/internal/verify"
	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/cli/internal/wrap"
	"github.com/trace/trace/tracecore"
)

const tool = "trace"

func commands() []console.Command {
	return []console.Command{
		importcmd.WithHint(setup.Init()),
		importcmd.Command(),
		wrap.Run(),
		view.Blame(),
		view.Why(),
		view.Diff(),
		view.Stats(),
		view.Usage(),
		view.Sessions(),
		view.Show(),
		view.Search(),
		report.Command(),
		view.Export(),
		publish.Sync(),
		verify.Command(),
		verify.Signer(),
		verify.Vouch(),
		audit.Command(),
		takeback.Forget(),
		takeback.Pause(),
		takeback.Resume(),
		setup.Status(),
		setup.Doctor(),
		setup.Uninstall(),
		lsp.Command(),
		mcp.Command(),
		completion.Command(commands),
	}
}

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

func printHelp(print func(string, ...any)) {
	print("Trace records AI coding sessions, tells which lines the AI wrote, and stores\nredacted in-toto evidence at each push.\n\nUsage:\n  trace COMMAND [flags]\n\nCommands:")
	for _, cmd := range commands() {
		print("  %-10s %s", cmd.Name, cmd.Summary)
	}
	print("  %-10s %s", "lessons", "Stop agents from repeating their mistakes")
	print("\nEach command has --help, and trace --version prints the release.\n\nExample:\n  trace init && claude && git push && trace blame main.go")
}
