package view

import (
	"fmt"
	"strings"

	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/tracecore/prices"
)

// NextStep follows the news that no owner is known.
const NextStep = "Run trace import for past commits, and trace init to record new ones."

// Headline gives the AI's share of the lines whose owner is known, and how many of all lines that is.
func Headline(g stats.Group) string {
	switch {
	case g.Added() == 0:
		return "No line was added."
	case g.Known() == 0:
		return fmt.Sprintf("Nothing is recorded about the %s, so the AI's share is not known. %s", addedLines(g), NextStep)
	case g.LowerBound():
		return fmt.Sprintf("AI wrote at least %s of %s (%s). The owner of the rest is not known.", Number(g.AIAdded), addedLines(g), Percent(g.AIAdded, g.Added()))
	}
	return fmt.Sprintf("AI wrote %s of the lines whose owner is known (%s of %s). Coverage: %s of %s.",
		Percent(g.AIAdded, g.Known()), Number(g.AIAdded), Number(g.Known()), Percent(g.Known(), g.Added()), addedLines(g))
}

func addedLines(g stats.Group) string {
	if g.Added() == 1 {
		return console.Count(1, "added line")
	}
	return Number(g.Added()) + " added lines"
}

// Grounds says which lines were counted on other grounds than a record, or gives "".
func Grounds(g stats.Group) string {
	var parts []string
	add := func(lines int, grounds string) {
		if lines > 0 {
			parts = append(parts, Number(lines)+" "+grounds)
		}
	}
	add(g.Replayed, "AI, replayed from old transcripts")
	add(g.Imported, "AI, imported from git-ai's notes")
	add(g.Vouched, "vouched for")
	add(g.Declared, "unknown, declared by an agent as the commit's author")
	if len(parts) == 0 {
		return ""
	}
	text := "Lines that no hook observed: " + strings.Join(parts, "; ") + "."
	if g.Replayed+g.Imported > 0 && g.HumanAdded > 0 {
		text += " An import proves only AI lines, which raises their share of the known ones."
	}
	return text
}

// Spent says what a range's commits cost, and what was spent besides. It gives "" where nothing is known.
func Spent(g stats.Group, noCommitUSD float64, gap prices.Total) string {
	if g.SessionsWithUsage == 0 && noCommitUSD == 0 && !gap.Partial() {
		return ""
	}
	text := Cost(g.CommitCostUSD, g.Partial) + " for the work in these commits"
	if noCommitUSD > 0 {
		text += ", and " + Cost(noCommitUSD, gap.Partial()) + " meanwhile on no commit"
	}
	return strings.TrimSpace(text + ". " + CostGap(gap))
}

// shareOfKnown gives no share where an import would make it all, whoever wrote the rest.
func shareOfKnown(g stats.Group, ai, human int) string {
	if g.LowerBound() {
		return "-"
	}
	return Percent(ai, ai+human)
}
