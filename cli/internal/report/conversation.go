package report

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
)

// lessonEntry is what one of our lessons told the agent.
const lessonEntry entryKind = "lesson"

// entriesOf flattens a conversation, in the order of reading. It drops the model's
// reasoning and what the agent added by itself. Relative shortens the paths in a text.
func entriesOf(whole *session.Session, relative func(string) string) (entries []entry) {
	instructed := map[string]bool{}
	notes := whole.NotesByMessage()
	for n, turn := range whole.Turns() {
		for _, at := range turn.Messages {
			m := whole.Messages[at]
			parts := append([]entry{wordsOf(whole, m, instructed)}, trafficOf(whole, at)...)
			for _, note := range notes[at] {
				parts = append(parts, entry{Kind: lessonEntry, Title: note.Kind + " " + note.Lesson, Text: note.Text})
			}
			for _, e := range parts {
				if e.Text == "" && len(e.Specs) == 0 && e.Kind != callEntry {
					continue
				}
				e.Text = relative(e.Text)
				if e.Kind == promptEntry && !m.Timestamp.IsZero() {
					e.Time = m.Timestamp.UTC().Format(momentLayout)
				}
				if m.Stream != agent.MainStream {
					e.Subagent = oneLine(project.SubagentName(whole, m.Stream))
				}
				e.message = at
				e.turn = n
				e.Title = oneLine(e.Title)
				e.Text = shorten(e.Text, math.MaxInt)
				entries = append(entries, e)
			}
		}
	}
	return entries
}

// wordsOf returns what a message says, which may be nothing. It notes which subagents have had their first instruction.
func wordsOf(whole *session.Session, m conversation.Message, instructed map[string]bool) entry {
	switch {
	case m.Type == agent.Assistant:
		return entry{Kind: replyEntry, Title: m.Body.Model, Text: strings.TrimSpace(m.Body.Content.Text())}
	case m.Interruption():
		return entry{Kind: interruptionEntry, Text: "The person interrupted the agent here."}
	case m.IsMeta && (m.Instruction() == "" || instructed[m.Stream]):
		return entry{}
	case m.Stream == agent.MainStream:
		return entry{Kind: promptEntry, Text: m.Prompt(), Specs: pointedAt(whole, m.Body.Content)}
	}
	instructed[m.Stream] = instructed[m.Stream] || m.Instruction() != ""
	return entry{Kind: instructionEntry, Text: m.Instruction(), Specs: pointedAt(whole, m.Body.Content)}
}

func trafficOf(whole *session.Session, message int) (entries []entry) {
	for _, block := range whole.Messages[message].Body.Content {
		switch block.Type {
		case agent.ToolUseBlock:
			if plan := whole.PlanOf(message, block); plan != "" {
				entries = append(entries, entry{Kind: planEntry, Text: plan})
				continue
			}
			input, specs := whole.NamePointers(block.Input)
			entries = append(entries, entry{Kind: callEntry, Title: block.Name, Text: arguments(input), Specs: specs, call: block.ID})
		case agent.ToolResultBlock:
			e := entry{Kind: resultEntry, Text: strings.Trim(block.Content.Text(), "\n"), Specs: pointedAt(whole, block.Content)}
			if block.IsError {
				e.Kind = errorEntry
			}
			entries = append(entries, e)
		}
	}
	return entries
}

// pointedAt returns the indexes of the specs that blocks stand for.
func pointedAt(whole *session.Session, blocks agent.Blocks) (specs []int) {
	for _, block := range blocks {
		if block.Source != nil {
			block.Digest = block.Source.Digest
		}
		if i := slices.IndexFunc(whole.Specs, func(s session.Spec) bool { return s.Digest == block.Digest }); i >= 0 {
			specs = append(specs, i)
		}
	}
	return specs
}

// arguments writes a call's input in its own order, with strings as they read.
func arguments(input json.RawMessage) string {
	decoder := json.NewDecoder(strings.NewReader(string(input)))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return argument(input)
	}
	var lines []string
	for decoder.More() {
		var raw json.RawMessage
		key, err := decoder.Token()
		if err != nil || decoder.Decode(&raw) != nil {
			return string(input)
		}
		name, _ := key.(string)
		value := strings.TrimRight(argument(raw), "\n")
		gap := " "
		if strings.Contains(value, "\n") {
			gap = "\n"
		}
		lines = append(lines, name+":"+gap+value)
	}
	return strings.Join(lines, "\n")
}

func argument(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		return text
	}
	return string(raw)
}

// specOf fits a spec into the room that is left for specs, which it reduces.
func (b *builder) specOf(s session.Spec, room *int) spec {
	about := slices.DeleteFunc([]string{s.Kind, s.Role, s.URI, s.Description}, func(text string) bool { return text == "" })
	shown := spec{Title: oneLine(cmp.Or(s.Title, s.Name)), About: oneLine(strings.Join(about, " · "))}
	// The bytes decide what is an image, never the name. SVG can hold scripts, so it stays text.
	media := http.DetectContentType(s.Data)
	isImage := slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, media)
	switch {
	case s.Text && *room > 0:
		shown.Text = shorten(s.Body(), max(b.limits.specSize, *room/4))
	case isImage && len(s.Data) <= min(b.limits.image, *room):
		shown.Image = "data:" + media + ";base64," + base64.StdEncoding.EncodeToString(s.Data)
	default:
		shown.Text = "[" + view.Number(len(s.Data)) + " bytes, not shown here]"
		b.cut("Some specs and images are only named: they are too large, or neither text nor picture.")
	}
	*room -= len(shown.Text) + len(shown.Image)
	return shown
}
