package session

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
)

// NamePointers puts the title of a spec in place of each pointer to it in a call's input.
// It also returns the indexes of those specs.
func (s *Session) NamePointers(input json.RawMessage) (named json.RawMessage, specs []int) {
	const head = `{"type":"chainloop.replaced",`
	// A pointer also takes the place of its argument's name, which was mostly "content".
	input = bytes.ReplaceAll(input, []byte(`"chainloop.replaced":`), []byte(`"content":`))
	input = bytes.ReplaceAll(input, []byte(`,"chainloop.replaced.`), []byte(`,"`))
	for {
		start := bytes.Index(input, []byte(head))
		if start < 0 {
			return append(named, input...), specs
		}
		var pointer struct{ Digest string }
		decoder := json.NewDecoder(bytes.NewReader(input[start:]))
		if decoder.Decode(&pointer) != nil {
			return append(named, input...), specs
		}
		title := "a spec that is not in this session"
		if i := slices.IndexFunc(s.Specs, func(spec Spec) bool { return spec.Digest == pointer.Digest }); i >= 0 {
			title = s.Specs[i].Kind + ": " + cmp.Or(s.Specs[i].Title, s.Specs[i].Name)
			specs = append(specs, i)
		}
		quoted, _ := json.Marshal("[" + title + "]") // A string always encodes.
		named = slices.Concat(named, input[:start], quoted)
		input = input[start+int(decoder.InputOffset()):]
	}
}

// restoreWords puts back a prompt or a reply that was captured as a spec, as a pasted
// ticket is. With only a pointer in its place, its turn would pass for part of the next.
func (s *Session) restoreWords() {
	for _, m := range s.Messages {
		restoreWordsOf(m, s.Spec)
	}
	s.FirstPrompt = headline(firstPrompt(s.Messages, s.Session.StartedAt))
}

// restoreWordsOf changes the blocks of one message in place.
func restoreWordsOf(m conversation.Message, find func(digest string) (Spec, bool)) {
	for i, block := range m.Body.Content {
		if m.IsMeta || block.Digest == "" {
			continue
		}
		spec, found := find(block.Digest)
		if found && spec.Text && spec.Skill == nil {
			m.Body.Content[i].Type = agent.TextBlock
			m.Body.Content[i].Text = spec.Body()
		}
	}
}
