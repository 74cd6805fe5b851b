package qwen

import (
	"cmp"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

const referencesMark = "\n--- Content from referenced files ---"

// convert returns the message in a record, if it holds one.
func convert(record gjson.Result) (agent.Message, bool) {
	message := agent.Message{Type: agent.User, UUID: record.Get("uuid").Str, Timestamp: native.Time(record.Get("timestamp"))}
	parts := record.Get("message.parts").Array()
	switch record.Get("type").Str {
	case agent.User:
		provenance := record.Get("provenance").Str
		message.IsMeta = provenance != "" && provenance != "real_user"
		message.Body.Content = promptBlocks(parts)
	case agent.Assistant:
		message.Type = agent.Assistant
		message.Body.Model = record.Get("model").Str
		message.Body.Content = blocks(parts)
	case "tool_result":
		message.Body.Content = blocks(parts)
	default:
		return message, false
	}
	// What the user was shown holds the whole file, before and after an edit.
	message.SourceEvent = native.Without(record, "toolCallResult.resultDisplay")
	return message, true
}

// promptBlocks keeps the first text, which was typed, and the images. What Qwen Code added stays in source_event.
func promptBlocks(parts []gjson.Result) agent.Blocks {
	var kept agent.Blocks
	typed := false
	for _, block := range blocks(parts) {
		isText := block.Type == agent.TextBlock
		if !isText || !typed {
			kept = append(kept, block)
		}
		typed = typed || isText
	}
	return kept
}

func blocks(parts []gjson.Result) agent.Blocks {
	all := agent.Blocks{}
	for _, part := range parts {
		text := part.Get("text").Str
		request := part.Get("functionCall")
		response := part.Get("functionResponse")
		inline := part.Get("inlineData")
		switch {
		case request.IsObject():
			all = append(all, agent.Block{
				Type:  agent.ToolUseBlock,
				ID:    cmp.Or(request.Get("id").Str, "unknown"),
				Name:  cmp.Or(request.Get("name").Str, "unknown"),
				Input: native.Input(request.Get("args").Raw),
			})
		case response.IsObject():
			all = append(all, resultBlock(response))
		case strings.HasPrefix(inline.Get("mimeType").Str, "image/"):
			media := &agent.Media{Type: "base64", MediaType: inline.Get("mimeType").Str, Data: inline.Get("data").Str}
			all = append(all, agent.Block{Type: agent.ImageBlock, Source: media})
		case text != "" && part.Get("thought").Bool():
			all = append(all, agent.Block{Type: agent.ThinkingBlock, Thinking: text})
		default:
			all = append(all, native.Text(text)...)
		}
	}
	return all
}

func resultBlock(response gjson.Result) agent.Block {
	failure := response.Get("response.error")
	content := native.Text(cmp.Or(response.Get("response.output").String(), failure.String()))
	return agent.Block{
		Type:      agent.ToolResultBlock,
		ToolUseID: cmp.Or(response.Get("id").Str, "unknown"),
		Content:   append(content, blocks(response.Get("parts").Array())...),
		IsError:   failure.Exists(),
	}
}
