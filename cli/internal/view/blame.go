// Package view holds the commands that show what was recorded.
package view

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
)

// Blame is `trace blame`.
func Blame() console.Command {
	return console.Command{
		Name:    "blame",
		Summary: "Show who wrote each line of a file",
		Usage:   "[--json] [-L START,END] [REV] [--] FILE",
		Details: "Each line is ai, human or unknown. Without REV, the file is read as it is on\ndisk, with its uncommitted lines.",
		Example: "trace blame -L 10,40 main.go",
		Define: func(flags *pflag.FlagSet) console.Action {
			asJSON := flags.Bool("json", false, "print the ranges as JSON")
			lines := flags.StringArrayP("lines", "L", nil, "show only the lines `START,END` or START,+COUNT (repeatable)")
			return func(ctx context.Context, c console.Console, args []string) error {
				if dash := flags.ArgsLenAtDash(); dash >= 0 && dash != len(args)-1 {
					return console.Usagef("give one file after --")
				}
				return blame(ctx, c, args, *lines, *asJSON)
			}
		},
	}
}

func blame(ctx context.Context, c console.Console, args, lines []string, asJSON bool) error {
	rev, name, ok := revisionAnd(args)
	if !ok {
		return console.Usagef("give one file, after an optional revision")
	}
	var wanted []lineRange
	for _, text := range lines {
		r, err := parseLineRange(text)
		if err != nil {
			return err
		}
		wanted = append(wanted, r)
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
	shown, err := only(file, wanted)
	if err != nil {
		return err
	}
	defer explainUnknown(ctx, c, source, file)
	file.Ranges = shown
	if asJSON {
		return printJSON(c, file.Blame)
	}
	if file.LeftOut == record.Binary {
		return nil
	}
	p := newPage(c)
	p.blame(file)
	if console.IsTerminal(c.Stdout) {
		p.blameTotals(file.Ranges)
	}
	return p.show(ctx, c)
}

// revisionAnd splits "[REV] THING".
func revisionAnd(args []string) (rev, thing string, ok bool) {
	switch len(args) {
	case 1:
		return "", args[0], args[0] != ""
	case 2:
		return args[0], args[1], args[0] != "" && args[1] != ""
	}
	return "", "", false
}

func styleOf(kind attribution.Kind) style {
	switch kind {
	case attribution.AI:
		return magenta
	case attribution.Human:
		return green
	}
	return dim
}

func (p *page) blame(file project.File) {
	var ids []string
	for _, r := range file.Ranges {
		ids = append(ids, r.Session)
	}
	short := shortIDs(ids)
	labels := make([]string, len(file.Ranges))
	widest := 0
	for i, r := range file.Ranges {
		labels[i] = string(r.Kind)
		if r.Kind == attribution.AI && r.Basis == attribution.Vouched {
			labels[i] = oneLine("ai " + r.Agent)
		} else if r.Kind == attribution.AI {
			labels[i] = oneLine("ai " + r.Agent + " " + short[r.Session])
		}
		labels[i] += oneLine(project.Caveat(r))
		widest = max(widest, columns(labels[i]))
	}
	digits := len(strconv.Itoa(len(file.Lines)))
	for i, r := range file.Ranges {
		commit := fmt.Sprintf("%.8s ", cmp.Or(r.Commit, "--------"))
		label := pad(labels[i], widest)
		for n := r.Start; n <= r.End; n++ {
			p.put(yellow, commit)
			p.put(styleOf(r.Kind), fmt.Sprintf("%s %*d |", label, digits, n))
			p.put(plain, " "+file.Lines[n-1]+"\n")
		}
	}
}

func (p *page) blameTotals(ranges []attribution.Range) {
	counts := map[attribution.Kind]int{}
	total := 0
	for _, r := range ranges {
		counts[r.Kind] += r.End - r.Start + 1
		total += r.End - r.Start + 1
	}
	if total == 0 {
		return
	}
	p.put(plain, "\n")
	for _, kind := range []attribution.Kind{attribution.AI, attribution.Human, attribution.Unknown} {
		p.put(styleOf(kind), fmt.Sprintf("%s %s (%s)   ", kind, Number(counts[kind]), Percent(counts[kind], total)))
	}
	p.line(dim, "trace why FILE:LINE explains a line")
}
