// Package edit replays the input of a file tool on a text, in either
// direction. That tells the call's lines from a person's without a diff.
package edit

import (
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
)

// Apply returns the text after the edit. It fails unless each replacement has one certain place.
func Apply(e agent.FileEdit, text string) (string, bool) {
	if e.Content != nil {
		return *e.Content, true
	}
	for _, r := range e.Replacements {
		var ok bool
		text, ok = replace(text, r)
		if !ok {
			return "", false
		}
	}
	return text, true
}

// Undo returns the text before the edit. It fails where that is not certain.
func Undo(e agent.FileEdit, text string) (string, bool) {
	for _, r := range slices.Backward(e.Replacements) {
		var ok bool
		text, ok = replace(text, agent.Replacement{Old: r.New, New: r.Old})
		if !ok {
			return "", false
		}
	}
	return text, e.Content == nil && len(e.Replacements) > 0
}

func replace(text string, r agent.Replacement) (string, bool) {
	if r.Old == "" {
		return r.New, text == ""
	}
	if strings.Contains(text, "\r\n") && !strings.Contains(r.Old+r.New, "\r") {
		if old := strings.ReplaceAll(r.Old, "\n", "\r\n"); strings.Contains(text, old) {
			r.Old = old
			r.New = strings.ReplaceAll(r.New, "\n", "\r\n")
		}
	}
	count := strings.Count(text, r.Old)
	if count == 0 || (count > 1 && !r.All) || count*len(r.New) > maxGrowth {
		return "", false
	}
	return strings.ReplaceAll(text, r.Old, r.New), true
}

const maxGrowth = 16 << 20

// Shows reports whether text looks like the result of the edit.
func Shows(e agent.FileEdit, text string) bool {
	text = withoutReturns(text)
	if e.Content != nil {
		return strings.Contains(text, withoutReturns(*e.Content))
	}
	return !slices.ContainsFunc(e.Replacements, func(r agent.Replacement) bool {
		old := withoutReturns(r.Old)
		fresh := withoutReturns(r.New)
		onlyRemoves := old != fresh && strings.Contains(old, fresh)
		return !strings.Contains(text, fresh) || (onlyRemoves && strings.Contains(text, old))
	})
}

func withoutReturns(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// Texts returns all that the edit writes, and all that it replaces.
func Texts(e agent.FileEdit) (wrote, replaced string) {
	if e.Content != nil {
		return *e.Content, ""
	}
	var fresh, old strings.Builder
	for _, r := range e.Replacements {
		fresh.WriteString(strings.TrimSuffix(r.New, "\n") + "\n")
		old.WriteString(strings.TrimSuffix(r.Old, "\n") + "\n")
	}
	return fresh.String(), old.String()
}

// Without returns text without the lines that the edit may have added.
func Without(e agent.FileEdit, text string) string {
	wrote, replaced := Texts(e)
	added := map[string]bool{}
	for line := range strings.Lines(wrote) {
		added[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(replaced) {
		delete(added, strings.TrimSpace(line))
	}
	// A replacement of less than a line can stand anywhere in one.
	var pieces []string
	for _, r := range e.Replacements {
		if piece := strings.TrimSpace(r.New); piece != "" && !strings.Contains(r.New, "\n") {
			pieces = append(pieces, piece)
		}
	}
	var rest strings.Builder
	for line := range strings.Lines(text) {
		if !added[strings.TrimSpace(line)] && !slices.ContainsFunc(pieces, func(p string) bool { return strings.Contains(line, p) }) {
			rest.WriteString(line)
		}
	}
	return rest.String()
}
