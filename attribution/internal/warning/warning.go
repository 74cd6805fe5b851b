// Package warning collects what a person should be told of an answer.
package warning

import "slices"

// List keeps the first different warnings. It is for showing: no decision may rest on it.
type List struct{ texts []string }

// Add notes a warning.
func (l *List) Add(err error) {
	const most = 100
	if text := err.Error(); len(l.texts) < most && !slices.Contains(l.texts, text) {
		l.texts = append(l.texts, text)
	}
}

// Texts returns a copy of the warnings.
func (l *List) Texts() []string { return slices.Clone(l.texts) }

// Len is the number of warnings.
func (l *List) Len() int { return len(l.texts) }

// KeepFirst drops the later warnings.
func (l *List) KeepFirst(n int) { l.texts = l.texts[:min(n, len(l.texts))] }
