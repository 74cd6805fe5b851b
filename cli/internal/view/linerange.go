package view

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
)

// lineRange is 1-based and inclusive. An end of 0 is the end of the file.
type lineRange struct{ start, end int }

// parseLineRange reads the numeric forms of git blame -L.
func parseLineRange(text string) (lineRange, error) {
	first, last, _ := strings.Cut(text, ",")
	first = strings.TrimSpace(first)
	last = strings.TrimSpace(last)
	valid := first != "" || last != ""
	number := func(digits string, absent int) int {
		if digits == "" {
			return absent
		}
		n, err := strconv.ParseUint(digits, 10, 30)
		valid = valid && err == nil && n > 0
		return int(n)
	}
	r := lineRange{start: number(first, 1)}
	switch {
	case len(last) > 1 && last[0] == '+':
		r.end = r.start + number(last[1:], 0) - 1
	case len(last) > 1 && last[0] == '-':
		r.end = r.start
		r.start = max(1, r.end-number(last[1:], 0)+1)
	default:
		r.end = number(last, 0)
		if r.end != 0 && r.end < r.start {
			r.start, r.end = r.end, r.start
		}
	}
	if !valid {
		return r, console.Usagef("-L %q is not a range of lines: write START,END or START,+COUNT, counting from 1", text)
	}
	return r, nil
}

// only cuts a file's ranges down to the wanted lines.
func only(file project.File, wanted []lineRange) ([]attribution.Range, error) {
	if len(wanted) == 0 {
		return file.Ranges, nil
	}
	shown := make([]bool, len(file.Lines)+1)
	for _, r := range wanted {
		if r.start > len(file.Lines) {
			return nil, fmt.Errorf("there is no line %d: %q has %s", r.start, file.Path, console.Count(len(file.Lines), "line"))
		}
		for n := r.start; n < len(shown) && (n <= r.end || r.end == 0); n++ {
			shown[n] = true
		}
	}
	var kept []attribution.Range
	for _, r := range file.Ranges {
		for n := r.Start; n <= r.End; n++ {
			if shown[n] && n > r.Start && shown[n-1] {
				kept[len(kept)-1].End = n
			} else if shown[n] {
				part := r
				part.Start = n
				part.End = n
				kept = append(kept, part)
			}
		}
	}
	return kept, nil
}
