package view

import (
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"github.com/trace/trace/cli/internal/console"
)

// table puts rows in columns, the first row as their headings. Each letter of
// align is "l" or "r" for one column.
func (p *page) table(align string, rows [][]string) {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i := range row {
			row[i] = oneLine(row[i])
			widths[i] = max(widths[i], columns(row[i]))
		}
	}
	for n, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if align[i] == 'r' {
				line.WriteString(strings.Repeat(" ", widths[i]-columns(cell)) + cell + "  ")
			} else {
				line.WriteString(pad(cell, widths[i]+2))
			}
		}
		s := plain
		if n == 0 {
			s = bold
		}
		p.line(s, "%s", strings.TrimRight(line.String(), " "))
	}
}

// fitLastColumn shortens the rows' last cells so that a table fits a terminal. A screen of 0 columns is no terminal.
func fitLastColumn(rows [][]string, screen int) {
	const least, withoutTerminal = 12, 50
	last := len(rows[0]) - 1
	room := withoutTerminal
	if screen > 0 {
		room = screen
		for i := range last {
			widest := 0
			for _, row := range rows {
				widest = max(widest, columns(oneLine(row[i])))
			}
			room -= widest + 2
		}
	}
	for _, row := range rows {
		row[last] = shorten(oneLine(row[last]), max(least, room))
	}
}

func terminalWidth(c console.Console) (screen int) {
	if file, ok := c.Stdout.(*os.File); ok {
		screen, _, _ = term.GetSize(int(file.Fd())) // It is 0 for a pipe.
	}
	return screen
}

// oneLine is for a name, which must not break the row that it stands in.
func oneLine(text string) string {
	text = console.Harmless(text)
	return strings.ReplaceAll(strings.ReplaceAll(text, "\n", `\n`), "\t", `\t`)
}

func pad(text string, size int) string {
	return text + strings.Repeat(" ", max(0, size-columns(text)))
}

// shorten cuts a text to at most that many columns.
func shorten(text string, size int) string {
	if columns(text) <= size {
		return text
	}
	for i, r := range text {
		size -= runeColumns(r)
		if size < 1 {
			return text[:i] + "…"
		}
	}
	return text
}

func columns(text string) (n int) {
	for _, r := range text {
		n += runeColumns(r)
	}
	return n
}

func runeColumns(r rune) int {
	if r < 0x300 {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
