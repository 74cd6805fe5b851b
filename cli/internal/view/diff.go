package view

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/tracecore/files"
)

// Diff is `trace diff`.
func Diff() console.Command {
	return console.Command{
		Name:    "diff",
		Summary: "Show git's diff with the owner of each added line",
		Usage:   "[--json] [RANGE] [-- PATH...]",
		Details: "RANGE means what it does to git diff: main...HEAD is a branch's work, and HEAD^!\n" +
			"one commit's. Without it, you see the uncommitted work, with untracked files.",
		Example: "trace diff main...HEAD",
		Define: func(flags *pflag.FlagSet) console.Action {
			asJSON := flags.Bool("json", false, "print the changed files as JSON")
			return func(ctx context.Context, c console.Console, args []string) error {
				dash := flags.ArgsLenAtDash()
				if dash < 0 {
					dash = len(args)
				}
				return diff(ctx, c, args[:dash], args[dash:], *asJSON)
			}
		},
	}
}

func diff(ctx context.Context, c console.Console, revisions, names []string, asJSON bool) error {
	source, err := Open(ctx, c)
	if err != nil {
		return err
	}
	defer Close(c, source)
	var paths []string
	for _, name := range names {
		full := c.Path(name)
		path, inside := files.Within(source.Workspace.Root, files.ResolveEntry(full))
		if !inside {
			return fmt.Errorf("%q is outside the repository at %s", name, source.Workspace.Root)
		}
		paths = append(paths, path)
	}
	changes, err := source.Diff(ctx, revisions, paths)
	if err != nil {
		return err
	}
	SayWarnings(c, source)
	if asJSON {
		return printJSON(c, map[string]any{"files": changes})
	}
	p := newPage(c)
	var added []attribution.Range
	width := labelWidth(changes)
	for _, change := range changes {
		p.change(change, width)
		added = append(added, change.Ranges...)
	}
	if console.IsTerminal(c.Stdout) {
		p.blameTotals(added)
	}
	return p.show(ctx, c)
}

func labelWidth(changes []project.Change) (width int) {
	for _, change := range changes {
		for _, hunk := range change.Hunks {
			for _, line := range hunk.Lines {
				width = max(width, columns(oneLine(line.Label)))
			}
		}
	}
	return width
}

func (p *page) change(change project.Change, width int) {
	before := "a/" + oneLine(cmp.Or(change.OldPath, change.Path))
	after := "b/" + oneLine(change.Path)
	p.line(bold, "diff --git %s %s", before, after)
	switch change.Status {
	case "added":
		before = "/dev/null"
	case "deleted":
		after = "/dev/null"
	}
	p.line(bold, "--- %s", before)
	p.line(bold, "+++ %s", after)
	if change.LeftOut != "" {
		p.line(dim, "The file is excluded (%s), so its lines have no owner.", change.LeftOut)
	}
	styles := map[string]style{"+": green, "-": red}
	for _, hunk := range change.Hunks {
		p.line(cyan, "%s", hunk.Header)
		for _, line := range hunk.Lines {
			p.put(styleOf(line.Owner), pad(oneLine(line.Label), width+1))
			p.line(styles[line.Sign], "%s%s", line.Sign, line.Text)
		}
	}
}
