package stats

import (
	"cmp"
	"slices"

	"github.com/trace/trace/attribution/record"
)

// Unknown counts the added lines that are unknown for one reason.
type Unknown struct {
	Reason record.Reason `json:"reason"`
	Lines  int           `json:"lines_added"`
	// Text and Remedy are those of the reason.
	Text   string `json:"text"`
	Remedy string `json:"remedy,omitempty"`
}

// Unknowns splits the unknown added lines by reason, the commonest first.
func (h *History) Unknowns() []Unknown {
	counts := map[record.Reason]int{}
	for _, row := range h.Rows {
		if row.Owner.Kind == record.Unknown && row.Added > 0 {
			counts[cmp.Or(row.Owner.Reason, record.ReasonNotStated)] += row.Added
		}
	}
	list := []Unknown{}
	for reason, lines := range counts {
		list = append(list, Unknown{Reason: reason, Lines: lines, Text: reason.Text(), Remedy: reason.Remedy()})
	}
	slices.SortFunc(list, func(a, b Unknown) int { return cmp.Or(b.Lines-a.Lines, cmp.Compare(a.Reason, b.Reason)) })
	return list
}
