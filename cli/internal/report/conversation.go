package report

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/agent"
)

// entriesOf flattens a conversation. It drops the model's reasoning and what the agent added by itself.
func (b *builder) entriesOf(whole *session.Session) (entries []entry) {
	l := b.limits
	instructed := map[string]bool{}
	for i, m := range whole.Messages {
		add := func(e entry, size int) {
			if e.Text == "" && len(e.Specs) == 0 && e.Kind != callEntry {
				return
			}
			if b.root != "" && e.Kind != promptEntry {
				e.Text = strings.ReplaceAll(e.Text, " "+b.root, " ")
			}
			e.message = i
			e.Title = oneLine(e.Title)
			e.Text = shorten(e.Text, size)
			if m.Stream != agent.MainStream {
				e.Subagent = oneLine(subagentName(whole, m.Stream))
			}
			if !m.Timestamp.IsZero() && e.Kind == promptEntry {
				e.Time = m.Timestamp.UTC().Format(momentLayout)
			}
			entries = append(entries, e)
		}
		switch {
		case m.Type == agent.Assistant:
			add(entry{Kind: replyEntry, Title: m.Body.Model, Text: strings.TrimSpace(m.Body.Content.Text())}, l.entrySize)
		case m.IsMeta && (m.Instruction() == "" || instructed[m.Stream]):
		case m.Stream == agent.MainStream:
			add(entry{Kind: promptEntry, Text: m.Prompt(), Specs: pointedAt(whole, m.Body.Content)}, l.promptSize)
		default:
			instructed[m.Stream] = instructed[m.Stream] || m.Instruction() != ""
			add(entry{Kind: instructionEntry, Text: m.Instruction(), Specs: pointedAt(whole, m.Body.Content)}, l.promptSize)
		}
		for _, block := range m.Body.Content {
			switch block.Type {
			case agent.ToolUseBlock:
				add(entry{Kind: callEntry, Title: block.Name, Text: arguments(whole, block.Input), call: block.ID}, l.entrySize)
			case agent.ToolResultBlock:
				e := entry{Kind: resultEntry, Text: strings.Trim(block.Content.Text(), "\n"), Specs: pointedAt(whole, block.Content)}
				if block.IsError {
					e.Kind = errorEntry
				}
				add(e, l.entrySize)
			}
		}
	}
	return entries
}

func subagentName(whole *session.Session, id string) string {
	for _, child := range whole.Subagents {
		if child.ID == id {
			return cmp.Or(child.Description, child.Type, id)
		}
	}
	return id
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
func arguments(whole *session.Session, input json.RawMessage) string {
	decoder := json.NewDecoder(strings.NewReader(string(input)))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return argument(whole, input)
	}
	var lines []string
	for decoder.More() {
		var raw json.RawMessage
		key, err := decoder.Token()
		if err != nil || decoder.Decode(&raw) != nil {
			return string(input)
		}
		name, _ := key.(string)
		value := strings.TrimRight(argument(whole, raw), "\n")
		gap := " "
		if strings.Contains(value, "\n") {
			gap = "\n"
		}
		lines = append(lines, name+":"+gap+value)
	}
	return strings.Join(lines, "\n")
}

func argument(whole *session.Session, raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		return text
	}
	var pointer agent.Block
	if json.Unmarshal(raw, &pointer) == nil {
		if s, ok := whole.Spec(pointer.Digest); ok {
			return "[" + cmp.Or(s.Title, s.Name) + "]"
		}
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
		shown.Text = shorten(s.Body(), b.limits.specSize)
	case isImage && len(s.Data) <= min(b.limits.image, *room):
		shown.Image = "data:" + media + ";base64," + base64.StdEncoding.EncodeToString(s.Data)
	default:
		shown.Text = "[" + view.Number(len(s.Data)) + " bytes, not shown here]"
		b.cut("Some specs and images are only named: they are too large, or neither text nor picture.")
	}
	*room -= len(shown.Text) + len(shown.Image)
	return shown
}
