package view

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/evidence/session"
)

// Sessions is `trace sessions`.
func Sessions() console.Command {
	return console.Command{
		Name:    "sessions",
		Summary: "List the sessions that this clone holds",
		Usage:   "[--json]",
		Details: "The newest comes first. Tokens are input and output, without cached ones.",
		Example: "trace sessions",
		Define: func(flags *pflag.FlagSet) console.Action {
			asJSON := flags.Bool("json", false, "print the list as JSON")
			return func(ctx context.Context, c console.Console, args []string) error {
				if err := console.NoArguments(args); err != nil {
					return err
				}
				return listSessions(ctx, c, *asJSON)
			}
		},
	}
}

func listSessions(ctx context.Context, c console.Console, asJSON bool) error {
	w, err := c.WorkspaceOrFolder(ctx)
	if err != nil {
		return err
	}
	source := projectOf(c, w)
	defer Close(c, source)
	list, err := source.Sessions(ctx)
	if err != nil {
		return err
	}
	SayWarnings(c, source)
	if len(list) == 0 {
		hintToStart(c, w, "No session has been recorded here.")
	}
	if asJSON {
		return printJSON(c, append([]session.Summary{}, list...))
	}
	if len(list) == 0 {
		return nil
	}
	var ids []string
	for _, s := range list {
		ids = append(ids, s.Session.ID)
	}
	short := shortIDs(ids)
	rows := [][]string{{"SESSION", "STARTED", "AGENT", "MODEL", "TOKENS", "COST", "SOURCE", "FIRST PROMPT"}}
	for _, s := range list {
		tokens, cost := "-", "-"
		if s.Usage != nil {
			tokens = Number(s.Usage.Total)
			cost = Cost(s.Usage.CostUSD, project.GapOf(s).Partial())
		}
		rows = append(rows, []string{
			short[s.Session.ID], moment(s.Session.StartedAt), s.Agent.Name, s.Model.Primary,
			tokens, cost, string(s.Source), s.FirstPrompt,
		})
	}
	p := newPage(c)
	fitLastColumn(rows, terminalWidth(c))
	p.table("llllrrll", rows)
	return p.show(ctx, c)
}

func (p *page) summary(s *session.Session) {
	p.field("Session", bold, s.Session.ID)
	p.field("Source", plain, string(s.Source))
	p.field("Agent", plain, strings.TrimSpace(s.Agent.Name+" "+s.Agent.Version))
	p.field("Model", plain, strings.Join(s.Model.Used, ", "))
	p.field("Started", plain, fmt.Sprintf("%s, for %v", moment(s.Session.StartedAt), time.Duration(s.Session.DurationSeconds)*time.Second))
	if u := s.Usage; u != nil {
		p.field("Tokens", plain, describeTokens(u.Input, u.Output, u.CacheRead, u.CacheWrite))
		p.field("Cost", plain, Cost(u.CostUSD, project.GapOf(s.Summary).Partial()))
	}
	for _, warning := range s.Warnings {
		p.field("Warning", yellow, warning)
	}
}

func describeTokens(input, output, cacheRead, cacheWrite int64) string {
	return fmt.Sprintf("%s in, %s out, %s read from cache, %s written to it", Number(input), Number(output), Number(cacheRead), Number(cacheWrite))
}
