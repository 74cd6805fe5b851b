package view

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/redaction"
	"github.com/trace/trace/evidence/session"
)

// Why is `trace why`.
func Why() console.Command {
	return console.Command{
		Name:    "why",
		Summary: "Show the prompt and the tool call behind a line",
		Usage:   "[--full] [REV] FILE:LINE",
		Details: "Without REV, the line is counted in the file as it is on disk. The line, the\nprompt, the call and the specs are redacted.",
		Example: "trace why main.go:42",
		Define: func(flags *pflag.FlagSet) console.Action {
			full := flags.Bool("full", false, "do not shorten the prompt, the call or the specs")
			return func(ctx context.Context, c console.Console, args []string) error { return why(ctx, c, args, *full) }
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

func why(ctx context.Context, c console.Console, args []string, full bool) error {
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
	found, err := only(file, []lineRange{{number, number}})
	if err != nil {
		return err
	}
	redactor, err := source.Redactor()
	if err != nil {
		return err
	}
	defer explainUnknown(ctx, c, source, file)
	// The line is looked for in a redacted conversation, so it must be redacted too.
	text := strings.Split(redaction.Lines(redactor, strings.Join(file.Lines, "\n")), "\n")[number-1]
	commit, _ := redactor.String(source.DescribeCommit(ctx, file, found[0]))
	p := newPage(c)
	line := found[0]
	p.line(bold, "%s:%d", oneLine(file.Path), number)
	p.block(plain, margin, text, 1)
	p.put(plain, "\n")
	p.field("Owner", styleOf(line.Kind), describeOwner(line))
	p.field("Commit", plain, commit)
	if line.Kind != attribution.AI {
		return p.show(ctx, c)
	}
	p.field("Agent", plain, line.Agent)
	p.field("Model", plain, line.Model)
	p.field("Session", plain, line.Session)
	progress := NewProgress(c, "Reading the session")
	whole, err := source.Session(ctx, line.Session)
	progress.Done()
	SayWarnings(c, source)
	if err != nil {
		p.field("Call", plain, line.Call)
		if errors.Is(err, session.ErrUnknown) {
			p.line(plain, "\nThis clone has only the commit record, which holds no prompt. The conversation\narrives with trace sync if its author shares evidence (trace init --share evidence).")
			err = nil
		}
		return errors.Join(p.show(ctx, c), err)
	}
	p.origin(whole, line.Owner, file.Path, text, full)
	return p.show(ctx, c)
}

func describeOwner(line attribution.Range) string {
	text := string(line.Kind)
	switch line.Kind {
	case attribution.Human:
		text += ": recording was on, and no agent wrote this line"
	case attribution.Unknown:
		text += ": it was written where or when nothing was recorded, or its writer is in doubt"
	}
	if line.Derived {
		text += " (recognised in the record of another commit)"
	}
	return text
}

func (p *page) origin(whole *session.Session, owner attribution.Owner, path, text string, full bool) {
	limit := 20
	if full {
		limit = 0
	}
	origin, found := whole.Origin(owner.Call, path, text)
	if owner.Model == "" && found {
		p.field("Model", plain, cmp.Or(whole.Messages[origin.Message].Body.Model, whole.Model.Primary))
	}
	if !found {
		p.field("Call", plain, strings.TrimSpace(owner.Call+" (not in the conversation that was kept)"))
		if whole.FirstPrompt != "" {
			p.heading(cyan, "First prompt of the session", "")
			p.block(plain, margin, whole.FirstPrompt, limit)
		}
	} else {
		if origin.Prompt >= 0 {
			prompt := whole.Messages[origin.Prompt]
			p.heading(cyan, "Prompt", moment(prompt.Timestamp))
			p.block(plain, margin, prompt.Prompt(), limit)
		}
		for _, i := range origin.Delegations {
			if m := whole.Messages[i]; m.Instruction() != "" {
				p.heading(cyan, "Instruction to "+subagentName(whole, m.Stream), "")
				p.block(plain, margin, m.Instruction(), limit)
			}
		}
		note := origin.Call.ID
		if origin.ByPath {
			note += " (the likeliest call: found by its file, not by its id)"
		}
		p.heading(yellow, "Call "+origin.Call.Name, note)
		p.input(whole, origin.Call.Input, text, limit)
	}
	p.specs(whole, limit)
	p.line(dim, "\ntrace show %s prints the whole conversation.", oneLine(whole.Session.ID))
}
