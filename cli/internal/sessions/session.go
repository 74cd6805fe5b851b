// Package sessions reads the sessions that a clone can tell about. All that it
// returns has been redacted.
package sessions

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/stream"
)

// Source is where a session was read from.
type Source string

// The sources, in the order in which they are tried.
const (
	Recorded Source = "recorded" // this clone's hooks saw it
	Stored   Source = "stored"   // an evidence set in the trace directory
	Shared   Source = "shared"   // a teammate's evidence set
)

// Summary describes a session without its conversation.
type Summary struct {
	stream.Summary
	Source Source `json:"source"`
	// FirstPrompt is the start of what the person first asked.
	FirstPrompt string `json:"first_prompt,omitempty"`
}

// Session is a whole session.
type Session struct {
	Summary
	Specs    []Spec    `json:"specs,omitempty"`
	Messages []Message `json:"messages"`
	Warnings []string  `json:"warnings,omitempty"`
}

// Spec is a capture, a pasted image or a skill's definition, with its content.
type Spec struct {
	evidence.Spec
	Name string `json:"name"`
	Data []byte `json:"-"`
	Text bool   `json:"-"`
}

// Body returns a text without a capture's front matter, which the spec's fields repeat.
func (s Spec) Body() string {
	text := string(s.Data)
	if _, body, closed := strings.Cut(text, "\n---\n"); closed && strings.HasPrefix(text, "---\nkind:") {
		return body
	}
	return text
}

// Message is one message of the main conversation or of a subagent's.
type Message struct {
	Stream string `json:"stream"`
	agent.Message
}

// Spec returns the spec that a pointer in a message stands for.
func (s *Session) Spec(digest string) (Spec, bool) {
	if i := slices.IndexFunc(s.Specs, func(spec Spec) bool { return spec.Digest == digest }); i >= 0 {
		return s.Specs[i], true
	}
	return Spec{}, false
}

// decodeMessage reads an entry, unless it is one of an agent's own records.
func decodeMessage(entry stream.Entry) (Message, bool) {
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
	_ = json.Unmarshal(entry.Entry, &decoded)
	m := Message{Stream: entry.Stream, Message: decoded.Message}
	m.IsMeta = m.IsMeta || decoded.Summary
	m.SourceEvent = nil
	if len(decoded.Queued.Prompt) > 0 {
		m.Type = agent.User
		m.Body = agent.Body{Role: agent.User, Content: decoded.Queued.Prompt}
	}
	return m, (m.Type == agent.User || m.Type == agent.Assistant) && len(m.Body.Content) > 0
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
	if strings.HasPrefix(text, "[Request interrupted by user") {
		return ""
	}
	return text
}

func element(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inner, _, _ := strings.Cut(rest, "</"+tag+">")
	return inner
}

// firstPrompt passes over the prompts that a fork took from its parent, unless it has no others.
func firstPrompt(messages []Message, started time.Time) (inherited string) {
	for _, m := range messages {
		prompt := m.Prompt()
		if prompt != "" && !m.before(started) {
			return prompt
		}
		inherited = cmp.Or(inherited, prompt)
	}
	return inherited
}

func (m Message) before(moment time.Time) bool {
	return !m.Timestamp.IsZero() && m.Timestamp.Before(moment)
}

// headline shortens a prompt. Redact it first: a secret that was cut is no longer recognised.
func headline(prompt string) string {
	const limit = 200
	runes := []rune(strings.Join(strings.Fields(prompt), " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}
