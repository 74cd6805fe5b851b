package backfill

import (
	"bytes"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
)

// mostShown is how many of the latest outputs are held against one write.
const mostShown = 8

// lineNumber matches what tools put before the lines of a file.
var lineNumber = regexp.MustCompile(`(?m)^ *\d+(?:\t|→|[:.|] ?)`)

// output is what a tool answered to a call that named some files.
type output struct {
	at    time.Time
	names []string
	text  string
}

// hidesOld reports whether a change replaces a whole file, and does not say what that held.
func (c change) hidesOld() bool {
	return c.Content != nil && !c.Append && c.Original == nil && !c.Created && len(c.Hunks) == 0
}

// addShown gives each change that hides its old text what the model had seen of the file.
// That may be the only sign of lines which a person had not committed.
func addShown(ctx context.Context, provider agent.Provider, transcript agent.Transcript, changes []dated) error {
	var names []string
	for _, c := range changes {
		if c.hidesOld() {
			names = append(names, filepath.Base(c.Path))
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	r := outputReader{provider: provider, names: slices.Compact(names), waiting: map[string]output{}}
	if _, err := provider.Read(ctx, transcript, r.add); err != nil {
		return err
	}
	slices.SortStableFunc(r.outputs, func(a, b output) int { return b.at.Compare(a.at) })
	for n, c := range changes {
		if c.hidesOld() {
			changes[n].Shown = shownBefore(r.outputs, filepath.Base(c.Path), c.at)
		}
	}
	return nil
}

// shownBefore takes outputs that are sorted with the latest first.
func shownBefore(outputs []output, name string, at time.Time) []string {
	var texts []string
	for _, o := range outputs {
		if len(texts) < mostShown && o.at.Before(at) && slices.Contains(o.names, name) {
			texts = append(texts, o.text)
		}
	}
	return texts
}

// outputReader collects the outputs of the calls that name one of some files.
type outputReader struct {
	provider agent.Provider
	names    []string
	waiting  map[string]output // by call
	outputs  []output
}

func (r *outputReader) add(entry agent.Entry) error {
	mayAsk := bytes.Contains(entry.JSON, []byte(`"tool_use"`)) && len(r.namesIn(entry.JSON)) > 0
	if !mayAsk && len(r.waiting) == 0 {
		return nil
	}
	message, _ := conversation.Decode(entry.Stream, entry.JSON)
	for _, block := range message.Body.Content {
		if names := r.namesIn(block.Input); len(names) > 0 && !conversation.WritesFiles(block.Name) {
			r.waiting[block.ID] = output{at: message.Timestamp, names: names}
		}
		if o, asked := r.waiting[block.ToolUseID]; asked && block.Type == agent.ToolResultBlock {
			delete(r.waiting, block.ToolUseID)
			o.text = r.unwrap(block.Content.Text())
			r.outputs = append(r.outputs, o)
		}
	}
	return nil
}

func (r *outputReader) namesIn(data []byte) []string {
	return slices.DeleteFunc(slices.Clone(r.names), func(name string) bool { return !bytes.Contains(data, []byte(name)) })
}

func (r *outputReader) unwrap(result string) string {
	if unwrapper, ok := r.provider.(agent.Unwrapper); ok {
		if text, whole := unwrapper.Unwrap(result); whole {
			return text
		}
	}
	return result
}

// withAndWithoutNumbers gives both readings of each output, since a file's own lines can start with a number.
func withAndWithoutNumbers(outputs []string) []string {
	texts := slices.Clone(outputs)
	for _, text := range outputs {
		if bare := lineNumber.ReplaceAllString(text, ""); bare != text {
			texts = append(texts, bare)
		}
	}
	return texts
}
