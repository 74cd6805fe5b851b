package view

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
)

const margin = "    "

// field puts a labelled value, if there is one.
func (p *page) field(label string, s style, value string) {
	if value != "" {
		p.put(dim, pad(label, 9))
		p.line(s, "%s", oneLine(value))
	}
}

func (p *page) heading(s style, title, note string) {
	p.put(plain, "\n")
	p.put(style(strings.TrimSuffix(string(bold+";"+s), ";")), oneLine(title))
	p.line(dim, "%s", strings.TrimRight("  "+oneLine(note), " "))
}

func moment(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Local().Format("2006-01-02 15:04")
}

// conversation puts every message. Without a limit it adds the model's reasoning and the agent's own additions.
func (p *page) conversation(whole *session.Session, limit int) {
	stream := agent.MainStream
	instructed := map[string]bool{}
	notes := whole.NotesByMessage()
	for _, turn := range whole.Turns() {
		for _, at := range turn.Messages {
			m := whole.Messages[at]
			if m.Stream != stream && m.Stream == agent.MainStream {
				p.heading(plain, "== main conversation ==", "")
			} else if m.Stream != stream {
				p.heading(plain, "== subagent "+project.SubagentName(whole, m.Stream)+" ==", "")
			}
			stream = m.Stream
			p.message(whole, m, instructed, limit)
			for _, note := range notes[at] {
				p.heading(green, "Lesson "+note.Lesson, note.Kind)
				p.block(plain, margin, note.Text, limit)
			}
		}
	}
}

// message notes in instructed which subagents have had their first instruction.
func (p *page) message(whole *session.Session, m conversation.Message, instructed map[string]bool, limit int) {
	switch prompt, text := m.Prompt(), m.Body.Content.Text(); {
	case prompt != "":
		p.heading(cyan, "User", moment(m.Timestamp))
		p.block(plain, margin, prompt, 0)
	case m.Interruption():
		p.heading(red, "Interrupted", moment(m.Timestamp))
	case m.Instruction() != "" && (!instructed[m.Stream] || !m.IsMeta):
		instructed[m.Stream] = true
		p.heading(cyan, "Instruction", moment(m.Timestamp))
		p.block(plain, margin, m.Instruction(), 0)
	case m.Type == agent.User && text != "" && limit == 0:
		p.heading(dim, "Context", "added by the agent")
		p.block(dim, margin, text, 0)
	}
	for _, block := range m.Body.Content {
		p.part(whole, m, block, limit)
	}
}

func (p *page) part(whole *session.Session, m conversation.Message, block agent.Block, limit int) {
	switch block.Type {
	case agent.TextBlock:
		if m.Type == agent.Assistant && strings.TrimSpace(block.Text) != "" {
			p.heading(magenta, "Assistant", m.Body.Model)
			p.block(plain, margin, block.Text, 0)
		}
	case agent.ThinkingBlock:
		if limit == 0 && block.Thinking != "" {
			p.heading(dim, "Reasoning", "")
			p.block(dim, margin, block.Thinking, 0)
		}
	case agent.ToolUseBlock:
		p.heading(yellow, "Call "+block.Name, block.ID)
		p.input(whole, block.Input, "", limit)
	case agent.ToolResultBlock:
		if block.IsError {
			p.heading(red, "Error", block.ToolUseID)
		} else {
			p.heading(dim, "Result", block.ToolUseID)
		}
		for _, inner := range block.Content {
			p.block(dim, margin, cmp.Or(inner.Text, placeholder(whole, inner)), limit)
		}
	default:
		if !m.IsMeta {
			p.line(dim, "%s%s", margin, placeholder(whole, block))
		}
	}
}

// placeholder stands for a block that is not text.
func placeholder(whole *session.Session, block agent.Block) string {
	if block.Source != nil {
		block.Digest = block.Source.Digest
	}
	if spec, ok := whole.Spec(block.Digest); ok {
		return "[" + oneLine(spec.Kind+": "+cmp.Or(spec.Title, spec.Name)) + "]"
	}
	if block.Type == agent.TextBlock {
		return ""
	}
	return "[" + oneLine(block.Type) + "]"
}

// input puts a call's arguments, short ones first. Of a long one it shows the part round the line in focus.
func (p *page) input(whole *session.Session, input json.RawMessage, focus string, limit int) {
	input, _ = whole.NamePointers(input)
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil {
		fields = map[string]json.RawMessage{"input": input}
	}
	type argument struct{ name, value string }
	var short, long []argument
	for name, raw := range fields {
		if value := argumentText(raw); strings.Contains(strings.TrimRight(value, "\n"), "\n") {
			long = append(long, argument{name, value})
		} else {
			short = append(short, argument{name, value})
		}
	}
	// The order of the call itself puts an edit's old text before its new one.
	asWritten := func(a, b argument) int {
		return cmp.Or(bytes.Index(input, []byte(`"`+a.name+`"`))-bytes.Index(input, []byte(`"`+b.name+`"`)), cmp.Compare(a.name, b.name))
	}
	for _, a := range slices.SortedFunc(slices.Values(short), asWritten) {
		p.block(plain, margin, oneLine(a.name)+": "+a.value, limit)
	}
	for _, a := range slices.SortedFunc(slices.Values(long), asWritten) {
		p.line(plain, "%s%s:", margin, oneLine(a.name))
		lines := strings.Split(a.value, "\n")
		at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, strings.TrimSpace(focus)) })
		if skipped := at - limit/2; limit > 0 && at >= limit {
			p.line(dim, "%s… %s", margin+margin, console.Count(skipped, "earlier line"))
			lines = lines[skipped:]
		}
		p.block(plain, margin+margin, strings.Join(lines, "\n"), limit)
	}
}

func argumentText(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		return text
	}
	var indented bytes.Buffer
	if len(raw) > 100 && json.Indent(&indented, raw, "", "  ") == nil {
		return indented.String()
	}
	return string(raw)
}

func (p *page) specs(whole *session.Session, limit int) {
	for _, spec := range whole.Specs {
		title := "Spec "
		if spec.Skill != nil {
			title = "Skill "
		}
		p.heading(green, title+cmp.Or(spec.Title, spec.Name), strings.Join(strings.Fields(spec.Kind+" "+spec.Role+" "+spec.URI), ", "))
		switch {
		case !spec.Text:
			p.line(dim, "%s[%s, %s bytes]", margin, oneLine(spec.Name), Number(len(spec.Data)))
		case spec.Skill == nil || limit == 0:
			p.block(plain, margin, spec.Body(), limit)
		}
	}
}
