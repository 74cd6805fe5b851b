package lsp

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
)

// mark is a run of one agent's lines. They count from 0, as in the protocol, and End is the last.
type mark struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Agent string `json:"agent"`
	// width is that of the first line, in the protocol's units.
	width int
}

func marksOf(ranges []attribution.Range, text string) []mark {
	lines := strings.Split(text, "\n")
	marks := []mark{}
	for _, r := range ranges {
		if r.Kind != attribution.AI || r.Start > len(lines) {
			continue
		}
		m := mark{Start: r.Start - 1, End: r.End - 1, Agent: console.Harmless(r.Agent + project.Caveat(r))}
		if last := len(marks) - 1; last >= 0 && marks[last].End+1 == m.Start && marks[last].Agent == m.Agent {
			marks[last].End = m.End
			continue
		}
		m.width = len(utf16.Encode([]rune(strings.TrimSuffix(lines[m.Start], "\r"))))
		marks = append(marks, m)
	}
	return marks
}

func (m mark) label() string {
	if m.Start == m.End {
		return "AI: " + m.Agent
	}
	return fmt.Sprintf("AI: %s, lines %d-%d", m.Agent, m.Start+1, m.End+1)
}

// hoverText is Markdown in which all recorded text is fenced, so that none becomes a link or an image.
func hoverText(line project.Explanation) string {
	var facts []string
	for _, fact := range line.Facts() {
		if fact.Value != "" {
			facts = append(facts, fmt.Sprintf("%-8s %s", fact.Label, fact.Value))
		}
	}
	sections := []string{fenced(strings.Join(facts, "\n"))}
	for _, part := range append(line.Asked(), project.Part{Heading: "Reply", Said: line.Reply}) {
		if part.Subagent != "" {
			part.Heading = "Instruction to a subagent"
		}
		if part.Text != "" {
			sections = append(sections, "**"+part.Heading+"**", fenced(part.Text))
		}
	}
	return strings.TrimSpace(strings.Join(append(sections, line.Note), "\n"))
}

// fenced shows the start of a text.
func fenced(text string) string {
	const mostLines, mostBytes = 8, 800
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	lines := strings.SplitN(text[:min(len(text), mostBytes)], "\n", mostLines+1)
	shown := strings.ToValidUTF8(strings.Join(lines[:min(len(lines), mostLines)], "\n"), "")
	if len(shown) < len(text) {
		shown += " …"
	}
	fence := "```"
	for strings.Contains(shown, fence) {
		fence += "`"
	}
	return fence + "text\n" + console.Harmless(shown) + "\n" + fence
}
