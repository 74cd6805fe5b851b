package view

import (
	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/cli/internal/console"
)

func (p *page) unknowns(list []stats.Unknown) {
	if len(list) == 0 {
		return
	}
	p.line(bold, "\nWhy committed lines are unknown")
	for _, unknown := range list {
		p.line(plain, "%s%s: %s", margin, console.Count(unknown.Lines, "line"), unknown.Text)
		if unknown.Remedy != "" {
			p.line(dim, "%s%s%s", margin, margin, unknown.Remedy)
		}
	}
}
