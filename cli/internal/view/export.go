package view

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/export"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/registry"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	gitAI      = "git-ai"
	agentTrace = "agent-trace"
)

// Export is `trace export`.
func Export() console.Command {
	return console.Command{
		Name:    "export",
		Summary: "Write git-ai notes or Agent Trace records",
		Usage:   "--format git-ai|agent-trace [RANGE]",
		Details: "git-ai adds notes under refs/notes/ai, and keeps those that are there.\nagent-trace prints one JSON record a line, for each recorded commit.",
		Example: "trace export --format agent-trace main..HEAD > traces.jsonl",
		Define: func(flags *pflag.FlagSet) console.Action {
			format := flags.String("format", "", "the `FORMAT`: git-ai or agent-trace")
			return func(ctx context.Context, c console.Console, args []string) error {
				if *format != gitAI && *format != agentTrace {
					return console.Usagef("choose --format git-ai or --format agent-trace")
				}
				return exportRange(ctx, c, *format, args)
			}
		},
	}
}

func exportRange(ctx context.Context, c console.Console, format string, args []string) error {
	source, err := Open(ctx, c)
	if err != nil {
		return err
	}
	defer Close(c, source)
	r, err := source.ParseRange(ctx, args)
	if err != nil {
		return err
	}
	recorded, total, err := source.RecordedCommits(ctx, r)
	if err != nil {
		return err
	}
	SayWarnings(c, source)
	if len(recorded) == 0 && total > 0 {
		hintToStart(c, source.Workspace, "No commit of this range has a record.")
		return nil
	}
	if format == gitAI {
		return writeGitAINotes(ctx, c, source.Workspace, recorded)
	}
	for _, commit := range recorded {
		if record, ok := export.AgentTrace(commit, tracecore.Version()); ok {
			if err := printJSON(c, record); err != nil {
				return err
			}
		}
	}
	return nil
}

func writeGitAINotes(ctx context.Context, c console.Console, w workspace.Workspace, commits []attribution.Commit) error {
	tools := map[string]string{}
	for _, provider := range registry.All() {
		tools[provider.Info().Name] = provider.Info().ExportName
	}
	notes := map[string][]byte{}
	for _, commit := range commits {
		note, skipped := export.GitAINote(commit, tools)
		if note != nil {
			notes[commit.ID] = note
		}
		for _, path := range skipped {
			c.Say("warning: a git-ai note cannot name %q, of commit %.8s", path, commit.ID)
		}
	}
	added, err := export.AddGitAINotes(ctx, w.Git(), notes)
	if err != nil {
		return err
	}
	c.Say("Added %s to %s, and kept %d that it had.", console.Count(added, "note"), export.GitAIRef, len(notes)-added)
	if added > 0 {
		c.Say("They stay in this clone until you run: git push origin %s", export.GitAIRef)
	}
	return nil
}
