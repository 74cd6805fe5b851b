// Package audit is `trace audit`.
package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/evidence/audit"
	"github.com/trace/trace/evidence/session"
)

// Command is `trace audit`.
func Command() console.Command {
	return console.Command{
		Name:    "audit",
		Summary: "List the commands, files, hosts and refusals of agents' sessions",
		Usage:   "[--json] [RANGE | SESSION]",
		Details: "A range means the sessions that changed its lines, each as a whole. With no\nargument, it reads every session. Each row ends with its session and call.",
		Example: "trace audit origin/main..HEAD",
		Define: func(flags *pflag.FlagSet) console.Action {
			asJSON := flags.Bool("json", false, "print every row as JSON")
			return func(ctx context.Context, c console.Console, args []string) error {
				if len(args) > 1 {
					return console.Usagef("give one range or one session")
				}
				return run(ctx, c, args, *asJSON)
			}
		},
	}
}

func run(ctx context.Context, c console.Console, args []string, asJSON bool) error {
	source, err := view.Open(ctx, c)
	if err != nil {
		return err
	}
	defer view.Close(c, source)
	ids, err := chosen(ctx, source, args)
	if err != nil {
		return err
	}
	result, err := source.Audit(ctx, ids, len(args) == 0)
	if err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(c.Stdout).Encode(result)
	}
	printAudit(c, result)
	return nil
}

// chosen tries a name as a range first: a session's id seldom names a commit.
func chosen(ctx context.Context, source *project.Project, args []string) ([]string, error) {
	r, err := source.ParseRange(ctx, args)
	if err == nil {
		return source.SessionsOf(ctx, r)
	}
	if len(args) == 0 {
		return nil, nil // There are no commits yet.
	}
	id, err := source.SessionID(ctx, args[0])
	if errors.Is(err, session.ErrUnknown) {
		err = fmt.Errorf("%q is neither a range of commits nor a session here: trace sessions lists those", args[0])
	}
	return []string{id}, err
}

var headings = map[audit.Kind]string{
	audit.Refused: "Calls that were refused", audit.Read: "Files read", audit.Written: "Files written", audit.Host: "Hosts",
	audit.MCP: "MCP servers", audit.Command: "Commands", audit.Other: "Other tools", audit.Redaction: "Redactions",
}

func printAudit(c console.Console, result project.Audit) {
	var section string
	for _, row := range result.Rows {
		heading := headings[row.Kind]
		if row.Flagged() {
			heading = "Files that usually hold secrets, or lie outside the repository"
		}
		if heading != section {
			c.Print("%s", gapAfter(section)+heading)
			section = heading
		}
		c.Print("  %s  [%s]", strings.ReplaceAll(describe(row), "\n", `\n`), strings.Join(strings.Fields(row.Session+" "+row.Call), " "))
	}
	c.Print("%s%s read, %d not read.", gapAfter(section), console.Count(len(result.Sessions), "session"), len(result.Unread))
	for _, remark := range result.Unread {
		c.Print("  not read: %s: %s", remark.Session, remark.Text)
	}
	for _, remark := range result.Limits {
		c.Print("  limit: %s: %s", remark.Session, remark.Text)
	}
}

func gapAfter(section string) string {
	if section == "" {
		return ""
	}
	return "\n"
}

func describe(row audit.Row) string {
	text := row.What
	switch {
	case row.Sensitive:
		text = fmt.Sprintf("%-7s %s (secrets)", row.Kind, row.What)
	case row.Outside:
		text = fmt.Sprintf("%-7s %s (outside)", row.Kind, row.What)
	case row.Kind == audit.Refused:
		text = fmt.Sprintf("by a %s: %s: %s", row.By, row.Tool, row.What)
	case row.Kind == audit.Redaction:
		text = fmt.Sprintf("%s: %s", row.What, console.Count(row.Count, "secret"))
	case row.Kind == audit.MCP:
		text = fmt.Sprintf("%s: %s", row.What, row.Tool)
	}
	if row.Failed {
		text += " (failed)"
	}
	return text
}
