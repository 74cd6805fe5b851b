package native

import (
	"maps"
	"slices"
	"strings"
)

// Harmless lists how the names start of an agent's tools that write no file. Any
// other tool is watched, so one that is missing here costs time and never truth.
// The names hold only letters, digits and underscores.
type Harmless []string

// Has reports whether a tool writes no file.
func (h Harmless) Has(tool string) bool {
	return slices.ContainsFunc(h, func(start string) bool { return strings.HasPrefix(tool, start) })
}

// Matcher returns the pattern that selects every other tool for a hook.
// It has no lookahead, since not every program that reads it knows that.
func (h Harmless) Matcher() string { return "^" + h.departure() + ".*$" }

// departure matches a name up to where it parts from all in the list.
func (h Harmless) departure() string {
	rests := map[string]Harmless{}
	for _, start := range h {
		rests[start[:1]] = append(rests[start[:1]], start[1:])
	}
	firsts := slices.Sorted(maps.Keys(rests))
	ways := []string{"$", "[^" + strings.Join(firsts, "") + "]"}
	for _, first := range firsts {
		if !slices.Contains(rests[first], "") {
			ways = append(ways, first+rests[first].departure())
		}
	}
	return "(" + strings.Join(ways, "|") + ")"
}
