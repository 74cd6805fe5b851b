package view

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/tracecore/prices"
)

const usageGroups = "day, model, agent, repo or session"

// Usage is `trace usage`.
func Usage() console.Command {
	return console.Command{
		Name:    "usage",
		Summary: "Add up the tokens and cost of all your sessions on this machine",
		Usage:   "[--since WHEN] [--by GROUP] [--json | --csv]",
		Details: "It reads the agents' own transcripts. It needs no set-up and no repository, and writes nothing.",
		Example: `trace usage --since "2 weeks ago" --by model`,
		Define: func(flags *pflag.FlagSet) console.Action {
			since := SinceFlag(flags, "requests")
			by := flags.String("by", "day", "one row for each `GROUP`: "+usageGroups)
			asJSON := flags.Bool("json", false, "print JSON")
			asCSV := flags.Bool("csv", false, "print CSV that is safe in a spreadsheet")
			return func(ctx context.Context, c console.Console, args []string) error {
				query := project.UsageQuery{By: strings.ToLower(*by), Zone: c.Now().Location()}
				if !slices.Contains([]string{"day", "model", "agent", "repo", "session"}, query.By) {
					return console.Usagef("cannot group by %q: use %s", *by, usageGroups)
				}
				if *asJSON && *asCSV {
					return console.Usagef("choose one of --json and --csv")
				}
				err := console.NoArguments(args)
				if err == nil {
					query.Since, err = since(ctx, c)
				}
				if err != nil {
					return err
				}
				// Little stays alive while transcripts stream past, so the default would collect all the time.
				defer debug.SetGCPercent(debug.SetGCPercent(800))
				progress := NewProgress(c, "Reading sessions")
				usage, warnings := project.ReadUsage(ctx, c.Env, query, progress)
				progress.Done()
				for _, warning := range warnings {
					c.Say("warning: %s", warning)
				}
				return showUsage(ctx, c, usage, *asJSON, *asCSV)
			}
		},
	}
}

func showUsage(ctx context.Context, c console.Console, usage project.Usage, asJSON, asCSV bool) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case asJSON:
		return printJSON(c, usage)
	case asCSV:
		return writeUsageCSV(c.Stdout, usage)
	case usage.Requests+usage.Extra.Requests == 0:
		c.Say("No agent's transcript on this machine has a request of that time. Some agents delete theirs after 30 days.")
		return nil
	}
	row := func(g project.UsageGroup) []string {
		return []string{g.Name, Number(g.Sessions), Number(g.Input), Number(g.Output), Number(g.CacheRead), Number(g.CacheWrite), Cost(g.CostUSD, g.Partial())}
	}
	rows := [][]string{{strings.ToUpper(usage.By), "SESSIONS", "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "COST"}}
	for _, group := range usage.Groups {
		rows = append(rows, row(group))
	}
	usage.Name = "total"
	p := newPage(c)
	rows = append(rows, row(usage.UsageGroup))
	if usage.Extra.Requests > 0 {
		extra := row(project.UsageGroup{Name: "extra", Total: usage.Extra})
		extra[1] = ""
		rows = append(rows, extra)
	}
	p.table("lrrrrrr", rows)
	if usage.Extra.Requests > 0 {
		p.line(plain, "Extra is paid for on top of the total: %s that ccusage does not count, such as compactions.", console.Count(usage.Extra.Requests, "request"))
	}
	if usage.Reasoning > 0 {
		p.line(plain, "The cost also covers %s reasoning tokens, which their agent reports apart from the output.", Number(usage.Reasoning))
	}
	p.line(dim, "The cost is an estimate at standard API prices.")
	usage.Add(usage.Extra)
	if gap := CostGap(usage.Total); gap != "" {
		p.line(plain, "%s", oneLine(gap))
	}
	return p.show(ctx, c)
}

// Cost writes a cost, which may be known only in part.
func Cost(usd float64, partial bool) string {
	switch {
	case partial && usd == 0:
		return "unpriced"
	case partial:
		return Dollars(usd) + " + unpriced"
	case usd == 0:
		return "-"
	}
	return Dollars(usd)
}

// CostGap says what a total's cost leaves out, or gives "".
func CostGap(total prices.Total) string {
	var gaps []string
	if total.Unpriced > 0 || len(total.UnpricedModels) > 0 {
		tokens := "the tokens"
		if total.Unpriced > 0 {
			tokens = Number(total.Unpriced) + " tokens"
		}
		models := strings.Trim(strings.Join(total.UnpricedModels, ", "), ", ")
		gaps = append(gaps, fmt.Sprintf("The cost leaves out %s with no price (%s): add one in trace/prices.json in your config folder.", tokens, cmp.Or(models, "unnamed model")))
	}
	if total.Fast > 0 {
		gaps = append(gaps, fmt.Sprintf("The surcharge for %s tokens in fast mode is unpriced.", Number(total.Fast)))
	}
	return strings.Join(gaps, " ")
}

// writeUsageCSV has no row for the total, so that a column can be summed.
func writeUsageCSV(out io.Writer, usage project.Usage) error {
	rows := [][]string{{usage.By, "sessions", "requests", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "unpriced_tokens", "fast_tokens", "cost_usd",
		"reasoning_tokens", "extra_tokens", "extra_cost_usd"}}
	dollars := func(usd float64) string { return strconv.FormatFloat(usd, 'f', 4, 64) }
	for _, g := range usage.Groups {
		row := []string{inertCell(g.Name)}
		for _, n := range []any{g.Sessions, g.Requests, g.Input, g.Output, g.CacheRead, g.CacheWrite, g.Unpriced, g.Fast} {
			row = append(row, fmt.Sprint(n))
		}
		rows = append(rows, append(row, dollars(g.CostUSD), fmt.Sprint(g.Reasoning), fmt.Sprint(g.Extra.Tokens()), dollars(g.Extra.CostUSD)))
	}
	return csv.NewWriter(out).WriteAll(rows)
}
