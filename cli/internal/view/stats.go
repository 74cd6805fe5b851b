package view

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/tracecore/prices"
)

const dimensionNames = "author, agent, model, folder, week, file or session"

// Stats is `trace stats`.
func Stats() console.Command {
	return console.Command{
		Name:    "stats",
		Summary: "Count AI, human and unknown lines, tokens and cost",
		Usage:   "[--by GROUP] [--since WHEN] [--repo DIR]... [--json | --csv] [RANGE] [-- PATH...]",
		Details: "RANGE is revisions, such as main..HEAD. Without it, all of HEAD's history counts.",
		Example: "trace stats --by author v1.0..HEAD",
		Define: func(flags *pflag.FlagSet) console.Action {
			by := flags.String("by", "", "one row for each `GROUP`: "+dimensionNames)
			selected := SelectionFlags(flags)
			folders := flags.StringArray("repo", nil, "count the repository in `DIR`; repeat it to add up several")
			asJSON := flags.Bool("json", false, "print JSON")
			asCSV := flags.Bool("csv", false, "print CSV that is safe in a spreadsheet")
			return func(ctx context.Context, c console.Console, args []string) error {
				dimension := stats.Dimension(strings.ToLower(*by))
				if !slices.Contains([]stats.Dimension{"", stats.Author, stats.Agent, stats.Model, stats.Folder, stats.Week, stats.File, stats.Session}, dimension) {
					return console.Usagef("cannot group by %q: use %s", *by, dimensionNames)
				}
				if *asJSON && *asCSV {
					return console.Usagef("choose one of --json and --csv")
				}
				revisions, selection, err := selected(ctx, c, args)
				if err != nil {
					return err
				}
				result, err := statsQuery{revisions, selection, dimension, *folders}.count(ctx, c)
				switch {
				case err != nil:
					return err
				case *asJSON:
					return printJSON(c, result)
				case *asCSV:
					return result.writeCSV(c.Stdout)
				}
				p := newPage(c)
				p.stats(result)
				return p.show(ctx, c)
			}
		},
	}
}

// counted is the JSON of trace stats.
type counted struct {
	Range string `json:"range"`
	Tip   string `json:"tip"`
	stats.Group
	By       stats.Dimension  `json:"by,omitempty"`
	Groups   []stats.Group    `json:"groups,omitzero"`
	LeftOut  []record.LeftOut `json:"left_out"`
	Unknowns []stats.Unknown  `json:"unknown_reasons"`

	NoCommitUSD    float64  `json:"no_commit_cost_usd"`
	UnpricedModels []string `json:"unpriced_models,omitempty"`
	// Repositories has the total of each, if there are several.
	Repositories []stats.Group `json:"repositories,omitempty"`
	gap          prices.Total
}

func (p *page) stats(r counted) {
	p.field("Range", bold, r.Range)
	commits := fmt.Sprintf("%s, of which %s recorded (%s)", Number(r.Commits), Number(r.Recorded), Percent(r.Recorded, r.Commits))
	if r.Derived > 0 {
		commits += fmt.Sprintf(" and %s recognised from other records", Number(r.Derived))
	}
	p.field("Commits", plain, commits)
	p.line(bold, "\n%s", Headline(r.Group))
	if grounds := Grounds(r.Group); grounds != "" {
		p.line(plain, "%s", grounds)
	}
	p.put(plain, "\n")
	row := func(name string, ai, human, unknown int) []string {
		return []string{name, Number(ai), Number(human), Number(unknown), shareOfKnown(r.Group, ai, human), Percent(ai+human, ai+human+unknown)}
	}
	p.table("lrrrrr", [][]string{
		{"LINES", "AI", "HUMAN", "UNKNOWN", "AI OF KNOWN", "COVERAGE"},
		{"generated", Number(r.Generated), "", "", "", ""},
		row("committed", r.AIAdded, r.HumanAdded, r.UnknownAdded),
		row("still alive", r.AIAlive, r.HumanAlive, r.UnknownAlive),
		row("removed by", r.AIRemoved, r.HumanRemoved, r.UnknownRemoved),
	})
	p.put(plain, "\n")
	p.usage(r.Group)
	if spent := Spent(r.Group, r.NoCommitUSD, r.gap); spent != "" {
		p.field("Cost", plain, spent)
	}
	if len(r.Repositories) > 0 {
		p.put(plain, "\n")
		p.groups("repository", r.Repositories)
	}
	if len(r.Groups) > 0 {
		p.put(plain, "\n")
		p.groups(r.By, r.Groups)
	}
	p.unknowns(r.Unknowns)
	const mostListed = 20
	if len(r.LeftOut) > 0 {
		p.line(bold, "\nLeft out of every count")
	}
	for i, file := range r.LeftOut {
		if i == mostListed {
			p.line(dim, "%sand %s (--json lists all)", margin, console.Count(len(r.LeftOut)-i, "more file"))
			break
		}
		p.line(plain, "%s%s (%s)", margin, oneLine(file.Path), oneLine(file.Reason))
	}
}

func (p *page) usage(g stats.Group) {
	text := Number(g.Sessions)
	if g.SessionsWithUsage < g.Sessions {
		text += fmt.Sprintf(", of which this clone knows the tokens of %s", Number(g.SessionsWithUsage))
	}
	if g.SessionsWithUsage > 0 {
		text += " (in all " + Cost(g.CostUSD, g.Partial) + ")"
	}
	p.field("Sessions", plain, text)
	if g.SessionsWithUsage > 0 {
		p.field("Tokens", plain, describeTokens(g.Input, g.Output, g.CacheRead, g.CacheWrite))
	}
}

func (p *page) groups(by stats.Dimension, groups []stats.Group) {
	rows := [][]string{{strings.ToUpper(string(by)), "COMMITS", "AI", "HUMAN", "UNKNOWN", "AI OF KNOWN", "GENERATED", "AI ALIVE", "TOKENS", "COST"}}
	for _, g := range groups {
		generated, tokens := "-", "-"
		if g.Sessions > 0 {
			generated = Number(g.Generated)
		}
		if g.SessionsWithUsage > 0 {
			tokens = Number(g.Input + g.Output)
		}
		rows = append(rows, []string{
			g.Name, Number(g.Commits), Number(g.AIAdded), Number(g.HumanAdded), Number(g.UnknownAdded),
			shareOfKnown(g, g.AIAdded, g.HumanAdded), generated, Number(g.AIAlive), tokens, Cost(g.CommitCostUSD, g.Partial),
		})
	}
	p.table("lrrrrrrrrr", rows)
	if by != stats.Session && slices.ContainsFunc(groups, func(g stats.Group) bool { return g.Sessions > 0 }) && len(groups) > 1 {
		p.line(dim, "A session's generated lines and tokens count for the %s with most of its lines.", by)
	}
}

// writeCSV writes the groups, or else the total. It never writes both, so that a column can be summed.
func (r counted) writeCSV(out io.Writer) error {
	first := string(r.By)
	groups := r.Groups
	if r.By == "" {
		r.Name = r.Range
		first = "range"
		groups = []stats.Group{r.Group}
	}
	rows := [][]string{{
		first, "commits", "commits_recorded", "commits_derived",
		"ai_lines_added", "human_lines_added", "unknown_lines_added", "ai_lines_removed", "human_lines_removed", "unknown_lines_removed",
		"ai_lines_alive", "human_lines_alive", "unknown_lines_alive", "ai_lines_generated", "sessions", "sessions_with_usage",
		"input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "cost_usd",
		"commit_cost_usd", "cost_is_partial", "unpriced_tokens", "replayed_lines_added", "imported_lines_added", "vouched_lines_added", "declared_lines_added",
	}}
	for _, g := range groups {
		row := []string{inertCell(g.Name)}
		for _, n := range []any{
			g.Commits, g.Recorded, g.Derived,
			g.AIAdded, g.HumanAdded, g.UnknownAdded, g.AIRemoved, g.HumanRemoved, g.UnknownRemoved,
			g.AIAlive, g.HumanAlive, g.UnknownAlive, g.Generated, g.Sessions, g.SessionsWithUsage,
			g.Input, g.Output, g.CacheRead, g.CacheWrite,
		} {
			row = append(row, fmt.Sprint(n))
		}
		row = append(row, strconv.FormatFloat(g.CostUSD, 'f', 4, 64), strconv.FormatFloat(g.CommitCostUSD, 'f', 4, 64))
		for _, n := range []any{g.Partial, g.Unpriced, g.Replayed, g.Imported, g.Vouched, g.Declared} {
			row = append(row, fmt.Sprint(n))
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(out).WriteAll(rows)
}

// inertCell keeps a name from being run as a formula, also by a spreadsheet that splits cells at semicolons.
func inertCell(name string) string {
	parts := strings.Split(oneLine(name), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, " \u00a0\u3000\""), "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
