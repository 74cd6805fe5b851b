// Package conversation reads the entries of any agent's session alike: what a
// person typed, and which kind of tool a call used.
//
// Providers give all entries the shape of [agent.Message]. Evidence keeps an
// agent's own words within that shape, so the tags and tool names of stored
// sessions are known here.
package conversation

import (
	"encoding/json"
	"strings"

	"github.com/trace/trace/tracecore/agent"
)

// Message is one message of the main conversation or of a subagent's.
type Message struct {
	Stream string `json:"stream"`
	agent.Message
	// Queued marks a prompt that was typed while the agent was busy.
	Queued bool `json:"-"`
}

// Decode reads an entry of a stream. It gives false for an entry that is no message.
func Decode(stream string, entry []byte) (Message, bool) {
	var decoded struct {
		agent.Message
		// A summary that replaces a compacted conversation is filed as the user's.
		Summary bool `json:"isCompactSummary"`
		// A prompt that was typed while the agent was busy.
		Queued struct {
			Prompt agent.Blocks `json:"prompt"`
		} `json:"attachment"`
	}
	// A field of an unexpected type is left empty, which still leaves a message to show.
	_ = json.Unmarshal(entry, &decoded)
	m := Message{Stream: stream, Message: decoded.Message}
	m.IsMeta = m.IsMeta || decoded.Summary
	m.SourceEvent = nil
	if len(decoded.Queued.Prompt) > 0 {
		m.Type = agent.User
		m.Queued = true
		m.Body = agent.Body{Role: agent.User, Content: decoded.Queued.Prompt}
	}
	spoken := m.Type == agent.User || m.Type == agent.Assistant
	return m, spoken && len(m.Body.Content) > 0
}

// Prompt returns what a person typed in this message, or "".
func (m Message) Prompt() string {
	if m.Type != agent.User || m.IsMeta || m.Stream != agent.MainStream {
		return ""
	}
	var parts []string
	for _, block := range m.Body.Content {
		if block.Type == agent.ToolResultBlock {
			return ""
		}
		if text := typed(block.Text); block.Type == agent.TextBlock && text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
}

// Instruction returns what a subagent was sent in this message, or "".
func (m Message) Instruction() string {
	if m.Type != agent.User || m.Stream == agent.MainStream {
		return ""
	}
	return typed(m.Body.Content.Text())
}

// interruptionMark starts the text that an agent logs when the person stops it.
const interruptionMark = "[Request interrupted by user"

// Interruption reports whether this message says that the person stopped the agent.
func (m Message) Interruption() bool {
	if m.Type != agent.User {
		return false
	}
	text := strings.TrimSpace(m.Body.Content.Text())
	return strings.HasPrefix(text, interruptionMark) || strings.HasPrefix(text, "<turn_aborted>")
}

// typed drops what agents put into a user's message unmarked, and spells a slash command as it was typed.
func typed(text string) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "<command-") {
		return strings.TrimSpace(element(text, "command-name") + " " + element(text, "command-args"))
	}
	for _, tag := range []string{"system-reminder", "task-notification", "local-command-stdout", "local-command-stderr",
		"local-command-caveat", "bash-input", "bash-stdout", "bash-stderr", "ide_opened_file", "ide_selection", "environment_context"} {
		if _, rest, closed := strings.Cut(text, "</"+tag+">"); closed && strings.HasPrefix(text, "<"+tag+">") {
			return typed(rest)
		}
	}
	if strings.HasPrefix(text, interruptionMark) {
		return ""
	}
	return text
}

func element(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inner, _, _ := strings.Cut(rest, "</"+tag+">")
	return inner
}
