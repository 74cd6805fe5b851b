// Package features reads the feature-by-agent tables of a Markdown page.
package features

import (
	"fmt"
	"regexp"
	"strings"
)

// Cell is what the page claims for one feature and agent.
type Cell struct {
	Verdict string // Yes, Partial, No, Unknown or n/a
	// Replayed is set when the claim rests on replayed payloads.
	Replayed bool
	Reason   string
}

// Claimed reports whether the cell promises something, which a check must then show.
func (c Cell) Claimed() bool { return c.Verdict == "Yes" || c.Verdict == "Partial" }

// Row is one feature, with its cells by column title.
type Row struct {
	Name  string
	Cells map[string]Cell
}

var (
	cellForm     = regexp.MustCompile(`^(Yes|Partial|No|Unknown|n/a)( \(replay\))?(?:\[\^([\w-]+)\])?$`)
	nameForm     = regexp.MustCompile(`^\*\*(.+?)\.\*\*`)
	footnoteForm = regexp.MustCompile(`(?m)^\[\^([\w-]+)\]: (.+)$`)
)

// Parse reads every table whose first column is "Feature". A row starts with
// its name in bold, and a cell short of Yes must point to a footnote.
func Parse(page string) ([]Row, error) {
	reasons := map[string]string{}
	for _, note := range footnoteForm.FindAllStringSubmatch(page, -1) {
		reasons[note[1]] = note[2]
	}
	var rows []Row
	var titles []string
	for i, line := range strings.Split(page, "\n") {
		fields := strings.Split(strings.Trim(line, "| \r"), " | ")
		switch {
		case !strings.HasPrefix(line, "|"):
			titles = nil
		case fields[0] == "Feature":
			titles = fields
		case titles != nil && !strings.HasPrefix(line, "|--"):
			row, err := parseRow(fields, titles, reasons)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", i+1, err)
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func parseRow(fields, titles []string, reasons map[string]string) (Row, error) {
	name := nameForm.FindStringSubmatch(fields[0])
	if name == nil || len(fields) != len(titles) {
		return Row{}, fmt.Errorf("a row needs a **Name.** and %d cells", len(titles)-1)
	}
	row := Row{Name: name[1], Cells: map[string]Cell{}}
	for i := 1; i < len(fields); i++ {
		parts := cellForm.FindStringSubmatch(fields[i])
		if parts == nil {
			return Row{}, fmt.Errorf("%q is not Yes, Partial, No, Unknown or n/a", fields[i])
		}
		cell := Cell{Verdict: parts[1], Replayed: parts[2] != "", Reason: reasons[parts[3]]}
		if cell.Reason == "" && (cell.Verdict != "Yes" || parts[3] != "") {
			return Row{}, fmt.Errorf("the cell for %s needs a footnote with its reason", titles[i])
		}
		row.Cells[titles[i]] = cell
	}
	return row, nil
}
