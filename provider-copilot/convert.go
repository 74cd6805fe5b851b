package copilot

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// convert emits the message in a record. Other records repeat the hooks' input, the conversation or the vendor's prompt.
func (r *reader) convert(stream string, record gjson.Result) error {
	data := record.Get("data")
	message := agent.Message{Type: agent.User, UUID: record.Get("id").Str, Timestamp: native.Time(record.Get("timestamp"))}
	var pasted []agent.Image
	switch record.Get("type").Str {
	case "user.message":
		source := data.Get("source").Str
		message.IsMeta = stream != agent.MainStream || (source != "" && source != agent.User)
		message.Body.Content = append(native.Text(data.Get("content").Str), r.attached(data.Get("attachments"))...)
		if !message.IsMeta {
			pasted = native.Pasted(message.Body.Content, message.Timestamp, r.Summary)
		}
	case "system.notification", "session.compaction_complete":
		message.IsMeta = true
		message.Body.Content = native.Text(cmp.Or(data.Get("content").Str, data.Get("summaryContent").Str))
	case "assistant.message":
		message.Type = agent.Assistant
		message.Body.Model = data.Get("model").Str
		message.Body.Content = r.reply(data)
	case "tool.execution_complete":
		message.Body.Content = r.result(data)
	case "skill.invoked", "skill.invoked_ref":
		r.noteSkill(stream, data, message)
	}
	if len(message.Body.Content) == 0 {
		return nil
	}
	// The opaque members are long base64, which scanners take for keys. The others copy whole files.
	message.SourceEvent = native.Without(record,
		"data.apiCallId", "data.reasoningOpaque", "data.encryptedContent", "data.toolTelemetry", "data.result.detailedContent")
	return r.Message(stream, message, pasted...)
}

func (r *reader) attached(attachments gjson.Result) agent.Blocks {
	var blocks agent.Blocks
	for _, attachment := range attachments.Array() {
		image := r.images[attachment.Get("assetId").Str]
		if image != nil {
			blocks = append(blocks, agent.Block{Type: agent.ImageBlock, Source: image})
		}
	}
	return blocks
}

func (r *reader) reply(data gjson.Result) agent.Blocks {
	var blocks agent.Blocks
	if thought := data.Get("reasoningText").Str; thought != "" {
		blocks = append(blocks, agent.Block{Type: agent.ThinkingBlock, Thinking: thought})
	}
	blocks = append(blocks, native.Text(data.Get("content").Str)...)
	// The agent makes up calls of its own to read a background shell.
	if isMadeUp(data) {
		return blocks
	}
	for _, request := range data.Get("toolRequests").Array() {
		call := r.asked.ask(request)
		blocks = append(blocks, agent.Block{Type: agent.ToolUseBlock, ID: call.ID, Name: call.Tool, Input: native.Input(request.Get("arguments").String())})
	}
	return blocks
}

func isMadeUp(message gjson.Result) bool {
	tool := message.Get("toolRequests.0.name").Str
	return !message.Get("model").Exists() && slices.Contains([]string{"read_bash", "read_powershell"}, tool)
}

func (r *reader) result(data gjson.Result) agent.Blocks {
	call, asked := r.asked.answer(data)
	if !asked {
		return nil
	}
	succeeded := data.Get("success").Bool()
	if succeeded {
		r.files.Add(native.Touched(call)...)
	}
	content := native.Text(cmp.Or(data.Get("result.content").Str, data.Get("error.message").Str))
	content = append(content, r.attached(data.Get("result.binaryResultsForLlm"))...)
	return agent.Blocks{{Type: agent.ToolResultBlock, ToolUseID: call.ID, Content: content, IsError: !succeeded || call.Failed}}
}

func (r *reader) noteSkill(stream string, data gjson.Result, message agent.Message) {
	dir := native.SkillDir(native.Keep(data.Get("path")))
	if filepath.IsAbs(dir) {
		r.Summary.Skills = append(r.Summary.Skills, agent.SkillUse{
			Name:       cmp.Or(native.Keep(data.Get("name")), filepath.Base(dir)),
			Dir:        dir,
			Time:       message.Timestamp,
			ByUser:     data.Get("trigger").Str == "user-invoked",
			InSubagent: stream != agent.MainStream,
		})
	}
}
