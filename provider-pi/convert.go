package pi

import (
	"cmp"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// entry is one line of a session file.
type entry struct {
	gjson.Result
	kind    string
	at      time.Time
	message gjson.Result
	role    string
}

func parseEntry(record gjson.Result) entry {
	message := record.Get("message")
	return entry{
		Result:  record,
		kind:    record.Get("type").Str,
		at:      native.Time(record.Get("timestamp")),
		message: message,
		role:    message.Get("role").Str,
	}
}

// convert returns the entry in the viewer's shape, if it is a part of the conversation.
func (e entry) convert() (agent.Message, bool) {
	m := agent.Message{Type: agent.User, UUID: e.Get("id").Str, Timestamp: e.at}
	switch {
	case e.role == "user":
		m.Body.Content = blocks(e.message.Get("content"))
	case e.role == "assistant":
		m.Type = agent.Assistant
		m.Body.Model = e.message.Get("model").Str
		m.Body.Content = blocks(e.message.Get("content"))
		if len(m.Body.Content) == 0 {
			m.Body.Content = native.Text(e.message.Get("errorMessage").Str)
		}
	case e.role == "toolResult":
		m.Body.Content = agent.Blocks{{
			Type:      agent.ToolResultBlock,
			ToolUseID: cmp.Or(e.message.Get("toolCallId").Str, "unknown"),
			Content:   blocks(e.message.Get("content")),
			IsError:   e.message.Get("isError").Bool(),
		}}
	case e.role == "custom", e.role == "hookMessage":
		m.IsMeta = true
		m.Body.Content = blocks(e.message.Get("content"))
	case e.kind == "custom_message":
		m.IsMeta = true
		m.Body.Content = blocks(e.Get("content"))
	case e.kind == "compaction", e.kind == "branch_summary":
		m.IsMeta = true
		m.Body.Content = native.Text(e.Get("summary").Str)
	default:
		return m, false
	}
	return m, true
}

// blocks converts content. A block of an unknown type remains in source_event.
func blocks(content gjson.Result) agent.Blocks {
	if content.Type == gjson.String {
		return native.Text(content.Str)
	}
	out := agent.Blocks{}
	for _, block := range content.Array() {
		switch block.Get("type").Str {
		case "text":
			out = append(out, native.Text(block.Get("text").Str)...)
		case "thinking":
			if text := block.Get("thinking").Str; text != "" {
				out = append(out, agent.Block{Type: agent.ThinkingBlock, Thinking: text})
			}
		case "toolCall":
			out = append(out, agent.Block{
				Type:  agent.ToolUseBlock,
				ID:    cmp.Or(block.Get("id").Str, "unknown"),
				Name:  cmp.Or(block.Get("name").Str, "unknown"),
				Input: native.Input(block.Get("arguments").String()),
			})
		case "image":
			media := agent.Media{Type: "base64", MediaType: block.Get("mimeType").Str, Data: block.Get("data").Str}
			out = append(out, agent.Block{Type: agent.ImageBlock, Source: &media})
		}
	}
	return out
}
