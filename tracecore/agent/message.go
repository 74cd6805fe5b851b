package agent

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"
)

// The two speakers. Tool results sit in user messages.
const (
	User      = "user"
	Assistant = "assistant"
)

// The types of [Block].
const (
	TextBlock       = "text"
	ThinkingBlock   = "thinking"
	ToolUseBlock    = "tool_use"
	ToolResultBlock = "tool_result"
	ImageBlock      = "image"
)

// Message is an entry in the shape that Chainloop's viewer renders.
type Message struct {
	Type      string    `json:"type"`
	UUID      string    `json:"uuid,omitempty"`
	Timestamp time.Time `json:"timestamp,omitzero"`
	// IsMeta marks user text that no person typed.
	IsMeta bool `json:"isMeta,omitempty"`
	Body   Body `json:"message"`
	// SourceEvent is the native record that this one was converted from.
	SourceEvent json.RawMessage `json:"source_event,omitempty"`
}

// Body is what a message says.
type Body struct {
	Role    string `json:"role"`
	Model   string `json:"model,omitempty"`
	Content Blocks `json:"content"`
}

// Block is one part of a message. Type decides which fields are set.
type Block struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	Thinking string `json:"thinking,omitempty"`

	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`

	ToolUseID string `json:"tool_use_id,omitempty"`
	Content   Blocks `json:"content,omitzero"`
	IsError   bool   `json:"is_error,omitempty"`

	Source *Media `json:"source,omitempty"`
	// Digest names the stored material that a block of type "chainloop.replaced" stands for.
	Digest string `json:"digest,omitempty"`
}

// Media is inline data, with the type "base64", or a pointer to a stored material.
type Media struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type,omitempty"`
	Data      string `json:"data,omitempty"`
	Digest    string `json:"digest,omitempty"`
}

// Blocks is message content. It also decodes from a plain string.
type Blocks []Block

// UnmarshalJSON reads a list of blocks, or a string as one text block.
func (b *Blocks) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, (*[]Block)(b))
	}
	*b = Blocks{{Type: TextBlock}}
	return json.Unmarshal(data, &(*b)[0].Text)
}

// Text joins the text blocks.
func (b Blocks) Text() string {
	var parts []string
	for _, block := range b {
		if block.Type == TextBlock {
			parts = append(parts, block.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// Marshal encodes v on one line, without the HTML escapes of json.Marshal.
func Marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}
