// Package session reads a session back, from any store, with its secrets removed.
//
// Give [NewReader] the stores and a redactor. [Reader.Stream] then visits the
// messages one at a time, and [Reader.Load] collects them.
package session

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/stream"
)

// Source is where a session was read from.
type Source string

// The sources, in the order in which they are tried.
const (
	Recorded Source = "recorded" // this clone's hooks saw it
	Stored   Source = "stored"   // an evidence set in the trace directory
	Shared   Source = "shared"   // a teammate's evidence set
	Totals   Source = "totals"   // only what a teammate's session cost
)

// Summary describes a session without its conversation.
type Summary struct {
	stream.Summary
	Source Source `json:"source"`
	// FirstPrompt is the start of what the person first asked.
	FirstPrompt string `json:"first_prompt,omitempty"`
	// UnpricedModels have no price, so the cost leaves out their tokens. UnpricedTokens counts those, where that can be told.
	UnpricedModels []string `json:"unpriced_models,omitempty"`
	UnpricedTokens int64    `json:"unpriced_tokens,omitempty"`
	// FastTokens were used in a faster mode, whose surcharge the cost leaves out.
	FastTokens int64 `json:"fast_tokens,omitempty"`
}

// Session is a whole session.
type Session struct {
	Summary
	Specs    []Spec                 `json:"specs,omitempty"`
	Messages []conversation.Message `json:"messages"`
	Warnings []string               `json:"warnings,omitempty"`
	// WorkDir is the root of the checkout, on the machine that recorded the session.
	WorkDir string `json:"-"`
	// Notes are what our hooks told the agent.
	Notes []collect.Note `json:"-"`
}

func (s *Session) addNote(entry stream.Entry) {
	if note, ok := collect.NoteIn(entry); ok {
		s.Notes = append(s.Notes, note)
	}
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

// Spec returns the spec that a pointer in a message stands for.
func (s *Session) Spec(digest string) (Spec, bool) {
	if i := slices.IndexFunc(s.Specs, func(spec Spec) bool { return spec.Digest == digest }); i >= 0 {
		return s.Specs[i], true
	}
	return Spec{}, false
}

// firstPrompt passes over the prompts that a fork took from its parent, unless it has no others.
func firstPrompt(messages []conversation.Message, started time.Time) (inherited string) {
	for _, m := range messages {
		prompt := m.Prompt()
		if prompt != "" && !isBefore(m, started) {
			return prompt
		}
		inherited = cmp.Or(inherited, prompt)
	}
	return inherited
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

func isBefore(m conversation.Message, moment time.Time) bool {
	return !m.Timestamp.IsZero() && m.Timestamp.Before(moment)
}
