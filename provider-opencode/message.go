package opencode

import (
	"cmp"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// object is a JSON object split into its members. Asking a large record for a
// field that it lacks would scan all of it again each time.
type object map[string]gjson.Result

// Get takes a path like gjson's, of plain names.
func (o object) Get(path string) gjson.Result {
	name, rest, nested := strings.Cut(path, ".")
	if nested {
		return o[name].Get(rest)
	}
	return o[name]
}

// message is a message of either version. OpenCode 1 has {info, parts}; OpenCode 2 is flat.
type message struct {
	text string // the JSON
	raw  object
	head object
	id   string
	kind string
	at   time.Time
	// completed is set once an assistant message has all its parts and its usage.
	completed bool
}

func parseMessage(record gjson.Result) message {
	raw := object(record.Map())
	head := raw
	if info := raw["info"]; info.IsObject() {
		head = info.Map()
	}
	return message{
		text:      record.Raw,
		raw:       raw,
		head:      head,
		id:        head.Get("id").Str,
		kind:      either(head, "role", "type").Str,
		at:        native.Time(head.Get("time.created")),
		completed: head.Get("time.completed").Exists(),
	}
}

func (m message) parts() []gjson.Result {
	return either(m.raw, "parts", "content").Array()
}

func (m message) model() string {
	return either(m.head, "modelID", "model.id").Str
}

func tokens(counts gjson.Result) agent.Tokens {
	return agent.Tokens{
		Input:      counts.Get("input").Int(),
		Output:     counts.Get("output").Int() + counts.Get("reasoning").Int(),
		CacheRead:  counts.Get("cache.read").Int(),
		CacheWrite: counts.Get("cache.write").Int(),
	}
}

// attachment converts a file that travels inside a message. Other media remains in source_event.
func attachment(file gjson.Result) agent.Blocks {
	media := native.DataURL(either(file, "url", "uri").Str)
	if data := file.Get("data").Str; data != "" {
		media = &agent.Media{Type: "base64", MediaType: file.Get("mime").Str, Data: data}
	}
	if media == nil || !strings.HasPrefix(media.MediaType, "image/") {
		return nil
	}
	return agent.Blocks{{Type: agent.ImageBlock, Source: media}}
}

// toolPart is a call with its outcome.
type toolPart struct {
	id, name string
	status   string
	state    object
	ended    time.Time
}

func parseTool(record gjson.Result) toolPart {
	part := object(record.Map())
	state := object(part["state"].Map())
	return toolPart{
		id:     cmp.Or(either(part, "callID", "id").Str, "unknown"),
		name:   cmp.Or(either(part, "tool", "name").Str, "unknown"),
		status: state.Get("status").Str,
		state:  state,
		ended:  cmp.Or(native.Time(state.Get("time.end")), native.Time(part.Get("time.completed"))),
	}
}

func (t toolPart) call(dir string) agent.Call {
	call := agent.Call{ID: t.id, Tool: t.name, Failed: t.status == "error"}
	describe(&call, t.state.Get("input"), dir)
	return call
}

// child returns the session that the call started, or "".
func (t toolPart) child() string {
	if t.name != "task" && t.name != "subagent" {
		return ""
	}
	return native.Keep(either(t.state, "metadata.sessionId", "metadata.sessionID"))
}

func (t toolPart) use() agent.Block {
	return agent.Block{Type: agent.ToolUseBlock, ID: t.id, Name: t.name, Input: native.Input(t.state.Get("input").String())}
}

func (t toolPart) result() agent.Block {
	content := native.Text(either(t.state, "output", "error.message", "error").Str)
	for _, item := range either(t.state, "attachments", "content").Array() {
		content = append(append(content, native.Text(item.Get("text").Str)...), attachment(item)...)
	}
	// A command that exits with an error still counts as completed.
	failed := t.status == "error" || t.state.Get("metadata.exit").Int() != 0
	return agent.Block{Type: agent.ToolResultBlock, ToolUseID: t.id, Content: content, IsError: failed}
}

func (m message) tools() []toolPart {
	var tools []toolPart
	for _, part := range m.parts() {
		if part.Get("type").Str == "tool" {
			tools = append(tools, parseTool(part))
		}
	}
	return tools
}
