package view

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
)

// Why is `trace why`.
func Why() console.Command {
	return console.Command{
		Name:    "why",
		Summary: "Show the request, the plan and the tool call behind a line",
		Usage:   "[--full | --json] [REV] FILE:LINE",
		Details: "Without REV, the line is counted in the file as it is on disk. The line, the\nprompt, the call and the specs are redacted.",
		Example: "trace why main.go:42",
		Define: func(flags *pflag.FlagSet) console.Action {
			full := flags.Bool("full", false, "do not shorten the prompt, the call or the specs")
			asJSON := flags.Bool("json", false, "print the whole answer as JSON")
			return func(ctx context.Context, c console.Console, args []string) error {
				return why(ctx, c, args, *full, *asJSON)
			}
		},
	}
}

// parseLocation reads FILE:LINE, and the FILE:LINE:COLUMN of compilers.
func parseLocation(text string) (file string, line int, ok bool) {
	file = strings.TrimSuffix(text, ":")
	for range 2 {
		colon := strings.LastIndexByte(file, ':')
		n, err := strconv.ParseUint(file[colon+1:], 10, 30)
		if colon < 1 || err != nil {
			break
		}
		file = file[:colon]
		line = int(n)
	}
	return file, line, line > 0
}

// locate is parseLocation, unless the name of a file on the disk itself ends in a colon and a number.
func locate(c console.Console, text string) (file string, line int, ok bool) {
	if colon := strings.LastIndexByte(text, ':'); colon > 0 {
		n, err := strconv.ParseUint(text[colon+1:], 10, 30)
		if _, absent := os.Lstat(c.Path(text[:colon])); err == nil && absent == nil {
			return text[:colon], int(n), n > 0
		}
	}
	return parseLocation(text)
}

func why(ctx context.Context, c console.Console, args []string, full, asJSON bool) error {
	rev, location, ok := revisionAnd(args)
	name, number, located := locate(c, location)
	if !ok || !located {
		return console.Usagef("give FILE:LINE, counting from 1, after an optional revision")
	}
	source, err := Open(ctx, c)
	if err != nil {
		return err
	}
	defer Close(c, source)
	file, err := blameNamed(ctx, c, source, rev, name)
	if err != nil {
		return err
	}
	if file.LeftOut == record.Binary {
		return fmt.Errorf("%q is binary, so it has no lines", file.Path)
	}
	line, err := source.Explain(ctx, file, number)
	if err != nil {
		return err
	}
	SayWarnings(c, source)
	defer explainUnknown(ctx, c, source, file)
	if asJSON {
		return printJSON(c, line)
	}
	p := newPage(c)
	p.line(bold, "%s:%d", oneLine(line.Path), number)
	p.block(plain, margin, line.Text, 1)
	p.put(plain, "\n")
	facts := line.Facts()
	p.field(facts[0].Label, styleOf(line.Kind), facts[0].Value)
	for _, fact := range facts[1:] {
		p.field(fact.Label, plain, fact.Value)
	}
	if line.Kind == attribution.AI {
		p.origin(line, full)
	}
	return p.show(ctx, c)
}

func (p *page) origin(line project.Explanation, full bool) {
	limit := 20
	if full {
		limit = 0
	}
	whole := line.Conversation
	switch {
	case whole == nil:
		p.field("Call", plain, line.Call)
		p.line(plain, "\n%s", line.Note)
		return
	case line.ToolCall == nil:
		p.field("Call", plain, strings.TrimSpace(line.Call+" (not in the conversation that was kept)"))
		if whole.FirstPrompt != "" {
			p.heading(cyan, "First prompt of the session", "")
			p.block(plain, margin, whole.FirstPrompt, limit)
		}
	default:
		p.exchange(line, limit)
	}
	p.specs(whole, limit)
	p.line(dim, "\ntrace show %s prints the whole conversation.", oneLine(whole.Session.ID))
}

// exchange puts what was asked, the call that wrote a line, and the closing reply.
func (p *page) exchange(line project.Explanation, limit int) {
	for _, part := range line.Asked() {
		p.heading(cyan, part.Heading, moment(part.Time))
		p.block(plain, margin, part.Text, limit)
	}
	note := line.ToolCall.ID
	if line.ToolCall.Guessed {
		note += " (the likeliest call: found by its file, not by its id)"
	}
	p.heading(yellow, "Call "+line.ToolCall.Tool, note)
	p.input(line.Conversation, line.ToolCall.Input, line.Text, limit)
	p.heading(magenta, "Reply", moment(line.Reply.Time))
	p.block(plain, margin, cmp.Or(line.Reply.Text, line.Note), limit)
}
