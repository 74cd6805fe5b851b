package report

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/redaction"
	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/redact"
	"github.com/trace/trace/tracecore/files"
)

const nameSize = 400

// cleaner makes the repository's text fit to show. It always redacts before
// it cuts, since a secret that was cut is no longer recognised.
type cleaner struct {
	redactor *redact.Redactor
	names    map[string]string
}

func newCleaner(redactor *redact.Redactor) cleaner {
	return cleaner{redactor: redactor, names: map[string]string{}}
}

// name cleans a path, a subject or the like into one line.
func (c cleaner) name(text string) string {
	cleaned, known := c.names[text]
	if !known {
		cleaned, _ = c.redactor.String(text)
		cleaned = oneLine(cleaned)
		c.names[text] = cleaned
	}
	return cleaned
}

// whole cleans a text that must not be cut.
func (c cleaner) whole(text string) string {
	cleaned, _ := c.redactor.String(text)
	return console.Harmless(strings.ReplaceAll(cleaned, "\n", `\n`))
}

// lines cleans a file.
func (c cleaner) lines(content []byte, lineSize int) []string {
	text := redaction.Lines(c.redactor, string(files.TrimBOM(content)))
	lines := make([]string, 0, strings.Count(text, "\n")+1)
	for line := range strings.Lines(text) {
		lines = append(lines, shorten(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), lineSize))
	}
	return lines
}

// oneLine is shorten for a name.
func oneLine(redacted string) string {
	return shorten(strings.NewReplacer("\n", `\n`, "\t", " ").Replace(redacted), nameSize)
}

// shorten spells out the control characters of redacted text, and says how much of it was too long.
func shorten(redacted string, size int) string {
	text := console.Harmless(strings.ReplaceAll(redacted, "\r\n", "\n"))
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return fmt.Sprintf("%s… [%s cut]", text[:size], count(utf8.RuneCountInString(text[size:]), "character"))
}

// count writes "1 line" or "1,200 lines".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return view.Number(n) + " " + noun
}
