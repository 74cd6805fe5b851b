package claims

import (
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/journal"
)

// doubtOpenCalls doubts the lines that the journal has not seen, and that an open call may have
// written. A checkpoint leaves none: this serves a reader that cannot make one.
func (l *Ledger) doubtOpenCalls(found *Found, path string, when int64) {
	for _, open := range l.openCalls {
		content, mayHave := open.MayHaveWritten(path)
		if !mayHave || when < open.Opened.Unix() {
			continue
		}
		before, _ := l.text(content)
		couldWrite := l.couldWrite(open, path)
		doubt := record.NewOwner(open.Session, open.Agent, open.Model, open.Call).Doubted(record.ReasonOpenCall)
		for _, j := range lines.Align(before, found.text).Mapping.Fresh() {
			if !found.Seen[j] && couldWrite(found.text[j]) {
				found.doubt(j, doubt)
			}
		}
	}
}

// couldWrite returns a test for the lines that a call is able to write. A file tool can write only its own input.
func (l *Ledger) couldWrite(open opencall.State, path string) func(key string) bool {
	input := inputOf(open.Edits)
	for _, t := range open.Targets {
		if t.Path == path && t.Claim == journal.ClaimInput {
			input, _ = l.text(t.Wrote)
		}
	}
	whole := map[string]bool{}
	for _, key := range input {
		whole[key] = true
	}
	// The first and last line of a replacement may be parts of lines.
	var parts []string
	for _, e := range open.Edits {
		for _, r := range e.Replacements {
			if text := lines.Split([]byte(r.New)); len(text) > 0 {
				parts = append(parts, text[0], text[len(text)-1])
			}
		}
	}
	return func(key string) bool {
		isPart := func(part string) bool { return part != "" && strings.Contains(key, part) }
		return len(input) == 0 || whole[key] || slices.ContainsFunc(parts, isPart)
	}
}

func inputOf(edits []agent.FileEdit) lines.Text {
	var input lines.Text
	for _, e := range edits {
		if e.Content != nil {
			input = append(input, lines.Split([]byte(*e.Content))...)
		}
		for _, r := range e.Replacements {
			input = append(input, lines.Split([]byte(r.New+"\n"))...)
		}
	}
	return input
}
