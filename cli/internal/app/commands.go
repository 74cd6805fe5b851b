package app

import (
	"github.com/trace/trace/cli/internal/audit"
	"github.com/trace/trace/cli/internal/checkup"
	"github.com/trace/trace/cli/internal/completion"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/importcmd"
	"github.com/trace/trace/cli/internal/lsp"
	"github.com/trace/trace/cli/internal/mcp"
	"github.com/trace/trace/cli/internal/publish"
	"github.com/trace/trace/cli/internal/report"
	"github.com/trace/trace/cli/internal/setup"
	"github.com/trace/trace/cli/internal/takeback"
	"github.com/trace/trace/cli/internal/verify"
	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/cli/internal/wrap"
)

// job is something that a user came to do, with the commands for it.
type job struct {
	title    string
	commands []console.Command
}

func jobs() []job {
	// Main hands this one to the lessons tool, which reads its own flags.
	lessons := console.Command{
		Name:    "lessons",
		Summary: "Stop agents from repeating their mistakes",
		Usage:   "add|import|list|show|test|scan|review|promote|edit|disable|archive|restore|purge|build|doctor|preflight",
	}
	return []job{
		{"Start here", []console.Command{importcmd.WithHint(setup.Init()), importcmd.Command(), view.Why()}},
		{"Read and review code", []console.Command{view.Blame(), view.Diff(), report.Command()}},
		{"Look back at sessions", []console.Command{view.Sessions(), view.Show(), view.Search(), audit.Command(), lessons}},
		{"Count lines and cost", []console.Command{view.Stats(), view.Usage(), view.Export()}},
		{"Work as a team", []console.Command{publish.Sync(), verify.Signer(), verify.Command(), verify.Vouch()}},
		{"Choose what is recorded", []console.Command{wrap.Run(), takeback.Pause(), takeback.Resume(), takeback.Forget(), setup.Uninstall()}},
		{"Check the set-up", []console.Command{checkup.Status(), checkup.Doctor()}},
		{"Connect an editor, an agent or a shell", []console.Command{lsp.Command(), mcp.Command(), completion.Command(commands)}},
	}
}

func commands() []console.Command {
	var all []console.Command
	for _, job := range jobs() {
		all = append(all, job.commands...)
	}
	return all
}

func printHelp(print func(string, ...any)) {
	print("Trace records AI coding sessions, tells which lines the AI wrote, and stores\nredacted in-toto evidence at each push.")
	print("\nUsage:\n  trace COMMAND [flags]")
	for _, job := range jobs() {
		print("\n%s:", job.title)
		for _, command := range job.commands {
			print("  %-10s %s", command.Name, command.Summary)
		}
	}
	print("\nEach command has --help, and trace --version prints the release.")
	print("\nExample:\n  trace init && trace import && trace why main.go:42")
}
