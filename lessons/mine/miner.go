package mine

import (
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/briefing"
	"github.com/trace/trace/lessons/internal/lesson"
)

// Miner finds the candidates of one conversation. The zero value is ready.
type Miner struct {
	// NoTags ignores #lesson blocks, and NoHeuristic ignores errors that were corrected.
	NoTags, NoHeuristic bool

	detector detector
	found    []Candidate
	cancels  []string
}

// Add takes the next turn.
func (m *Miner) Add(turn Turn) {
	if turn.Kind == AssistantText {
		tags, cancels := parseTags(turn.Text)
		m.cancels = append(m.cancels, cancels...)
		for _, t := range tags {
			echoed := t.problem == briefing.ExampleProblem || lesson.Placeholder(t.problem) != ""
			if !m.NoTags && !echoed {
				m.found = append(m.found, fromTag(t, turn.Origin))
			}
		}
	}
	if !m.NoHeuristic {
		m.detector.add(turn)
	}
}

// Flush returns what was found since the last call and has not been cancelled.
// It may hold secrets: see [Redact].
func (m *Miner) Flush() []Candidate {
	found := m.found
	m.found = nil
	for _, w := range m.detector.flush() {
		found = append(found, fromWindow(w))
	}
	return slices.DeleteFunc(found, func(c Candidate) bool { return m.Cancelled(c.Problem) })
}

// Cancelled reports whether a #lesson:cancel block has withdrawn a problem.
func (m *Miner) Cancelled(problem string) bool {
	return slices.ContainsFunc(m.cancels, func(start string) bool {
		return strings.HasPrefix(strings.ToLower(problem), strings.ToLower(start))
	})
}
