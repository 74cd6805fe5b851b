package codex

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

func message(speaker string, blocks ...agent.Block) agent.Message {
	return agent.Message{Type: speaker, Body: agent.Body{Content: blocks}}
}

// convertItem turns a response_item into a message, if it is part of the conversation.
func convertItem(payload gjson.Result) (agent.Message, bool) {
	item := payload.Map()
	id := cmp.Or(item["call_id"].Str, item["id"].Str, "unknown")
	switch kind := item["type"].Str; kind {
	case "message":
		m := message(item["role"].Str, convertContent(item["content"])...)
		m.IsMeta = m.Type == agent.User && !typed(item["internal_chat_message_metadata_passthrough"].Get("content_item_kinds"), m.Body.Content)
		return m, m.Type == agent.User || m.Type == agent.Assistant
	case "agent_message":
		m := message(agent.User, convertContent(item["content"])...)
		m.IsMeta = true
		return m, true
	case "reasoning":
		text := append(convertContent(item["summary"]), convertContent(item["content"])...).Text()
		return message(agent.Assistant, agent.Block{Type: agent.ThinkingBlock, Thinking: text}), text != ""
	case "function_call", "custom_tool_call", "local_shell_call":
		input := native.Input(cmp.Or(item["arguments"].String(), item["input"].String(), item["action"].Raw))
		tool := cmp.Or(item["name"].Str, strings.TrimSuffix(kind, "_call"))
		return message(agent.Assistant, agent.Block{Type: agent.ToolUseBlock, ID: id, Name: tool, Input: input}), true
	case "function_call_output", "custom_tool_call_output":
		content := convertContent(item["output"])
		return message(agent.User, agent.Block{Type: agent.ToolResultBlock, ToolUseID: id, Content: content, IsError: reportsFailure(content)}), true
	}
	return agent.Message{}, false
}

// convertContent reads a string or a list of parts. What it cannot show stays in source_event.
func convertContent(content gjson.Result) agent.Blocks {
	if !content.IsArray() {
		return native.Text(content.String())
	}
	blocks := agent.Blocks{}
	for _, part := range content.Array() {
		text := part.Get("text").Str
		framesImage := text == "</image>" || (strings.HasPrefix(text, "<image") && strings.Index(text, ">") == len(text)-1)
		if media := native.DataURL(part.Get("image_url").Str); media != nil {
			blocks = append(blocks, agent.Block{Type: agent.ImageBlock, Source: media})
		} else if !framesImage {
			blocks = append(blocks, native.Text(text)...)
		}
	}
	return blocks
}

// typed reports whether a person wrote a user message. Older rollouts show that only by its text.
func typed(kinds gjson.Result, content agent.Blocks) bool {
	if kinds.IsArray() && !strings.Contains(kinds.Raw, `"unknown"`) {
		return strings.Contains(kinds.Raw, `"user.`)
	}
	text := strings.TrimSpace(content.Text())
	return !slices.ContainsFunc([]string{
		"<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<skill>",
		"<turn_aborted>", "<user_shell_command>", "<subagent_notification>",
	}, func(opening string) bool { return strings.HasPrefix(text, opening) })
}

// reportsFailure reads the status lines of a result, which has no field for it.
func reportsFailure(content agent.Blocks) bool {
	if len(content) == 0 {
		return false
	}
	text := content[0].Text
	if strings.HasPrefix(text, `{"output":`) {
		return gjson.Get(text, "metadata.exit_code").Int() != 0
	}
	head, _, _ := strings.Cut(text[:min(len(text), 200)], "\nOutput:")
	for line := range strings.Lines(head) {
		for _, label := range []string{"Process exited with code ", "Exit code: "} {
			if code, found := strings.CutPrefix(line, label); found {
				return strings.TrimSpace(code) != "0"
			}
		}
	}
	return strings.HasPrefix(head, "Script failed") || strings.HasPrefix(head, "apply_patch verification failed")
}

// messages returns an action as a call and its result. The result holds the whole row.
func (a action) messages(row row, model string) (use, result agent.Message) {
	var input any
	output := a.item.Get("aggregated_output").Str
	switch a.call.Tool {
	case shellTool:
		input = map[string]string{"command": a.call.Command, "workdir": a.call.Dir}
	case patchTool:
		input = map[string]json.RawMessage{"changes": native.Input(a.item.Get("changes").Raw)}
		output = a.item.Get("stdout").Str + a.item.Get("stderr").Str
	default:
		input = map[string]string{"path": a.call.Path}
	}
	arguments, _ := agent.Marshal(input)
	use = message(agent.Assistant, agent.Block{Type: agent.ToolUseBlock, ID: a.call.ID, Name: a.call.Tool, Input: arguments})
	use.UUID = a.call.ID
	use.Body.Model = model
	use.SourceEvent = json.RawMessage(a.item.Get("{type,id}").Raw)
	use.Timestamp = native.Time(row.payload.Get("started_at_ms"))
	if use.Timestamp.IsZero() {
		use.Timestamp = row.at
	}
	result = message(agent.User, agent.Block{Type: agent.ToolResultBlock, ToolUseID: a.call.ID, Content: native.Text(output), IsError: a.call.Failed})
	result.UUID = a.call.ID + "-result"
	result.Timestamp = row.at
	result.SourceEvent = json.RawMessage(row.line)
	return use, result
}
