package gemini

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

const referencesMark = "\n--- Content from referenced files ---"

// parts lists content that is a string, one part or a list of either.
func parts(content gjson.Result) []gjson.Result { return content.Array() }

func partText(part gjson.Result) string {
	if part.Type == gjson.String {
		return part.Str
	}
	return part.Get("text").Str
}

// partBlocks converts a text or media part.
func partBlocks(part gjson.Result) agent.Blocks {
	inline := part.Get("inlineData")
	if !inline.IsObject() {
		return native.Text(partText(part))
	}
	media := &agent.Media{Type: "base64", MediaType: inline.Get("mimeType").Str, Data: inline.Get("data").Str}
	if strings.HasPrefix(media.MediaType, "image/") {
		return agent.Blocks{{Type: agent.ImageBlock, Source: media}}
	}
	return agent.Blocks{{Type: "document", Source: media}}
}

func modelBlocks(thoughts, content gjson.Result) agent.Blocks {
	var blocks agent.Blocks
	think := func(text string) {
		text = strings.TrimSpace(text)
		if text != "" {
			blocks = append(blocks, agent.Block{Type: agent.ThinkingBlock, Thinking: text})
		}
	}
	for _, thought := range thoughts.Array() {
		think(thought.Get("subject").Str + "\n" + thought.Get("description").Str)
	}
	for _, part := range parts(content) {
		if part.Get("thought").Bool() {
			think(partText(part))
		} else {
			blocks = append(blocks, partBlocks(part)...)
		}
	}
	return blocks
}

// userBlocks converts tool results or a prompt, and reports text that no person typed.
// What Gemini and the hooks added to a prompt stays in source_event.
func userBlocks(content gjson.Result, ids map[string]string) (blocks agent.Blocks, meta bool) {
	for _, part := range parts(content) {
		response := part.Get("functionResponse")
		last := len(blocks) - 1
		switch {
		case response.IsObject():
			id := response.Get("id").Str
			blocks = append(blocks, resultBlock(cmp.Or(ids[id], id, "unknown"), response))
		case last >= 0 && blocks[last].Type == agent.ToolResultBlock:
			blocks[last].Content = append(blocks[last].Content, partBlocks(part)...)
		default:
			blocks = append(blocks, partBlocks(part)...)
		}
	}
	all := blocks.Text()
	if all == "" {
		return blocks, false
	}
	typed := typedText(all)
	others := withoutText(blocks)
	if (typed == "" && len(others) == 0) || injected(typed) {
		return blocks, true
	}
	return append(native.Text(typed), others...), false
}

func withoutText(blocks agent.Blocks) agent.Blocks {
	return slices.DeleteFunc(slices.Clone(blocks), func(b agent.Block) bool { return b.Type == agent.TextBlock })
}

// typedText takes the referenced files and the hooks' context out of a prompt.
func typedText(prompt string) string {
	prompt, _, _ = strings.Cut(prompt, referencesMark)
	pieces := strings.Split(prompt, "<hook_context>")
	for i, piece := range pieces[1:] {
		_, after, closed := strings.Cut(piece, "</hook_context>")
		pieces[i+1] = after
		if !closed {
			pieces[i+1] = "<hook_context>" + piece
		}
	}
	return strings.TrimSpace(strings.Join(pieces, ""))
}

func injected(text string) bool {
	return text == "Please continue." || slices.ContainsFunc([]string{
		"<session_context>", "<state_snapshot>", "System: ", "I ran the following shell command:",
	}, func(opening string) bool { return strings.HasPrefix(text, opening) })
}

func resultBlock(id string, response gjson.Result) agent.Block {
	body := response.Get("response")
	failure := body.Get("error")
	text := cmp.Or(body.Get("output").String(), failure.String())
	if !failure.Exists() && !body.Get("output").Exists() {
		text = body.Raw
	}
	block := agent.Block{Type: agent.ToolResultBlock, ToolUseID: id, Content: native.Text(text)}
	block.IsError = failure.Exists() || (response.Get("name").Str == "run_shell_command" && exitedBadly(text))
	for _, part := range parts(response.Get("parts")) {
		block.Content = append(block.Content, partBlocks(part)...)
	}
	return block
}
