package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/attribution/stats"
)

// The charts are laid out in percent of their box, so that they stretch and their text does not.

// timeline is a column chart of the added lines.
type timeline struct {
	Unit    string // what one column covers
	Columns []column
	Ticks   []tick
}

type column struct {
	stats.Group      // named by its first day
	X, Width, Centre float64
	Label            string
	Parts            []part
}

type tick struct {
	Value int
	Y     float64
}

// part is one owner's stretch of a bar.
type part struct {
	Owner        record.Kind
	Offset, Size float64
}

// stack lays a group's added lines end to end, on a scale where full is 100%.
func stack(g stats.Group, full int) (parts []part) {
	offset := 0.0
	owners := []record.Kind{record.AI, record.Human, record.Unknown}
	for i, lines := range []int{g.AIAdded, g.HumanAdded, g.UnknownAdded} {
		if lines > 0 {
			size := 100 * float64(lines) / float64(full)
			parts = append(parts, part{owners[i], offset, size})
			offset += size
		}
	}
	return parts
}

func largest(groups []stats.Group) (lines int) {
	for _, g := range groups {
		lines = max(lines, g.Added())
	}
	return lines
}

func newTimeline(history *stats.History) timeline {
	if len(history.Commits) == 0 {
		return timeline{}
	}
	periods, starts, unit := splitByTime(history)
	step := roundStep(largest(periods))
	top := max(step, (largest(periods)+step-1)/step*step)
	t := timeline{Unit: unit}
	for value := 0; value <= top; value += step {
		t.Ticks = append(t.Ticks, tick{value, 100 - 100*float64(value)/float64(top)})
	}
	const mostLabels, widest = 6, 12.0
	slot := 100 / float64(len(periods))
	every := (len(periods) + mostLabels - 1) / mostLabels
	layout := "Jan 2"
	if starts[len(starts)-1].After(starts[0].AddDate(1, 0, 0)) {
		layout = "Jan ’06"
	}
	for i, period := range periods {
		c := column{Group: period, Width: min(slot*0.66, widest), Centre: slot * (float64(i) + 0.5), Parts: stack(period, top)}
		c.X = c.Centre - c.Width/2
		c.Name = starts[i].Format(time.DateOnly)
		for j, p := range c.Parts {
			c.Parts[j].Offset = max(0, 100-p.Offset-p.Size) // A column grows upwards.
		}
		if i%every == 0 {
			c.Label = starts[i].Format(layout)
		}
		t.Columns = append(t.Columns, c)
	}
	return t
}

// splitByTime counts by day for a short history, and else by as many weeks as keep the columns few.
// Quiet periods are kept. Weeks start on Monday, in UTC, as for trace stats.
func splitByTime(history *stats.History) (periods []stats.Group, starts []time.Time, unit string) {
	const daySeconds, mostDays, mostColumns = 24 * 60 * 60, 21, 30
	dayOf := func(c stats.Commit) int64 { return max(0, c.Time.Unix()/daySeconds) }
	byDay := func(a, b stats.Commit) int { return cmp.Compare(dayOf(a), dayOf(b)) }
	from := dayOf(slices.MinFunc(history.Commits, byDay))
	to := dayOf(slices.MaxFunc(history.Commits, byDay))
	days, unit := int64(1), "day"
	if to-from >= mostDays {
		from -= (from + 3) % 7 // Day 0 was a Thursday.
		weeks := (to-from)/7/mostColumns + 1
		days = 7 * weeks
		unit = "week"
		if weeks > 1 {
			unit = fmt.Sprintf("%d weeks", weeks)
		}
	}
	for day := from; day <= to; day += days {
		starts = append(starts, time.Unix(day*daySeconds, 0).UTC())
	}
	periods = make([]stats.Group, len(starts))
	for _, row := range history.Rows {
		addRow(&periods[(dayOf(history.Commits[row.Commit])-from)/days], row)
	}
	return periods, starts, unit
}

// roundStep returns the smallest round distance between ticks that reaches a value in five steps.
func roundStep(value int) int {
	for power := 1; ; power *= 10 {
		for _, digit := range []int{1, 2, 5} {
			if 5*digit*power >= value {
				return digit * power
			}
		}
	}
}
