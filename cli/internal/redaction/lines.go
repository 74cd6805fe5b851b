package redaction

import (
	"strings"

	"github.com/trace/trace/redact"
)

// Lines redacts a file. A secret of several lines leaves as many, so that each line keeps its number.
func Lines(redactor *redact.Redactor, text string) string {
	_, findings := redactor.String(text)
	var redacted strings.Builder
	var at int64
	for _, found := range findings {
		start := max(at, found.Start)
		end := max(at, found.End)
		placeholder := redact.Placeholder(found.Rule)
		redacted.WriteString(text[at:start] + placeholder)
		redacted.WriteString(strings.Repeat("\n"+placeholder, strings.Count(text[start:end], "\n")))
		at = end
	}
	return redacted.String() + text[at:]
}
