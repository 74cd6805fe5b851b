package view

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/cli/internal/search"
)

// Search is `trace search`.
func Search() console.Command {
	return console.Command{
		Name:    "search",
		Summary: "Find the sessions whose prompts, replies, commands or paths have some words",
		Usage:   "[--json] [-n COUNT] WORD...",
		Details: "A session must have every word, in any case. The best comes first.",
		Example: "trace search retry upload",
		Define: func(flags *pflag.FlagSet) console.Action {
			asJSON := flags.Bool("json", false, "print the list as JSON")
			limit := flags.IntP("limit", "n", 20, "show at most `COUNT` sessions (default 20)")
			return func(ctx context.Context, c console.Console, args []string) error {
				query, hasWords := search.Parse(strings.Join(args, " "))
				if !hasWords {
					return console.Usagef("give the words to look for")
				}
				if *limit < 1 {
					return console.Usagef("--limit must be at least 1")
				}
				return searchSessions(ctx, c, query, *limit, *asJSON)
			}
		},
	}
}

func searchSessions(ctx context.Context, c console.Console, query search.Query, limit int, asJSON bool) error {
	w, err := c.WorkspaceOrFolder(ctx)
	if err != nil {
		return err
	}
	source := projectOf(c, w)
	defer Close(c, source)
	best, total, err := source.Search(ctx, query, limit)
	if err != nil {
		return err
	}
	SayWarnings(c, source)
	ids := source.SessionIDs(ctx)
	switch {
	case len(ids) == 0:
		hintToStart(c, w, "No session has been recorded here.")
	case total == 0:
		c.Say("No session has all of these words. Try fewer, or run trace sync for your team's sessions.")
	case total > limit:
		defer c.Say("These are the best %d of %d sessions: --limit shows more.", limit, total)
	}
	if asJSON {
		return printJSON(c, best)
	}
	p := newPage(c)
	short := shortIDs(ids)
	for i, found := range best {
		if i > 0 {
			p.put(plain, "\n")
		}
		p.found(found, short[found.Session])
	}
	return p.show(ctx, c)
}

func (p *page) found(found project.Found, shortID string) {
	const mostCommits = 3
	p.put(bold, oneLine(cmp.Or(shortID, found.Session)))
	p.line(dim, "  %s  %s  turn %d, %s", moment(found.Started), oneLine(found.Agent), found.Turn, console.Count(found.Matches, "passage"))
	p.put(cyan, fmt.Sprintf("%s%s: ", margin, found.Kind))
	p.line(plain, "%s", found.Passage)
	for i, commit := range found.Commits {
		if i == mostCommits {
			p.line(dim, "%s… %s (--json lists all)", margin, console.Count(len(found.Commits)-i, "more commit"))
			break
		}
		p.line(yellow, "%s%s", margin, oneLine(commit.Title))
	}
}
