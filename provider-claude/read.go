package claude

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// Read passes the rows on as they are, since the viewer's shape is Claude Code's own.
func (provider) Read(ctx context.Context, transcript agent.Transcript, emit func(agent.Entry) error) (agent.Summary, error) {
	r := reader{
		summary:   agent.Summary{SessionID: transcript.Session.ID, Vendor: "anthropic", Model: transcript.Session.Model},
		forkPoint: forkPoint(ctx, transcript),
		emit:      emit,
		calls:     map[string]bool{},
		touching:  map[string][]string{},
	}
	for _, source := range conversations(transcript.Sources) {
		r.stream = streamOf(source)
		r.skill = skillRequest{}
		if r.stream != agent.MainStream {
			file, _ := native.Find(transcript.Sources, strings.TrimSuffix(source.Name, rowsSuffix)+metaSuffix)
			meta := native.Document(file.Path)
			r.summary.Subagents = append(r.summary.Subagents, agent.Subagent{
				ID: r.stream, Type: meta.Get("agentType").Str, Description: meta.Get("description").Str,
			})
		}
		if err := native.EachOutline(ctx, source, &r.summary, r.row); err != nil {
			return r.summary, err
		}
	}
	for _, source := range native.Named(transcript.Sources, subagentPrefix, requestsSuffix) {
		if err := r.sideRequests(ctx, source); err != nil {
			return r.summary, err
		}
	}
	r.summary.AgentVersion = cmp.Or(r.summary.AgentVersion, transcript.Session.AgentVersion)
	r.summary.Responses = r.bill.responses
	r.summary.Files = r.files.Sorted()
	return r.summary, nil
}

type reader struct {
	summary   agent.Summary
	forkPoint time.Time
	emit      func(agent.Entry) error

	stream   string
	skill    skillRequest
	bill     bill
	calls    map[string]bool     // the ids counted
	touching map[string][]string // by call id, the files of a call that has no result yet
	files    native.Files
}

// row holds the fields of a transcript row that we use.
type row struct {
	kind, session, version, slug, cwd string

	at        time.Time
	meta      bool
	byCall    bool // a tool call brought it in
	message   gjson.Result
	queued    gjson.Result // a prompt typed while the agent was busy
	result    gjson.Result
	permitted bool
}

func parseRow(record gjson.Result) (r row) {
	for key, value := range record.All() {
		switch key.Str {
		case "type":
			r.kind = value.Str
		case "sessionId":
			r.session = value.Str
		case "version":
			r.version = value.Str
		case "slug":
			r.slug = value.Str
		case "cwd":
			r.cwd = value.Str
		case "timestamp":
			r.at = native.Time(value)
		case "isMeta":
			r.meta = value.Bool()
		case "sourceToolUseID":
			r.byCall = true
		case "message":
			r.message = value
		case "attachment":
			r.queued = value.Get("prompt")
		case "toolUseResult":
			r.result = value
		case "permissionDecision":
			r.permitted = value.Get("decision").Str == "accept"
		}
	}
	return r
}

func (r *reader) inherited(at time.Time) bool {
	return !at.IsZero() && at.Before(r.forkPoint)
}

// onlyToolResults reports whether a content holds nothing that a person typed or pasted.
func onlyToolResults(content gjson.Result) bool {
	return content.IsArray() && !slices.ContainsFunc(content.Array(), func(block gjson.Result) bool {
		return block.Get("type").Str != agent.ToolResultBlock
	})
}

func (r *reader) row(line []byte, outline gjson.Result) error {
	outline = withoutContent(outline)
	row := parseRow(outline)
	content := row.message.Get("content")
	if len(outline.Raw) < len(line) && row.kind != agent.Assistant && !onlyToolResults(content) {
		record, err := native.Parse(line)
		if err != nil {
			return err
		}
		row = parseRow(record)
		content = row.message.Get("content")
	}
	entry := agent.Entry{Stream: r.stream, JSON: line}
	switch {
	case row.kind == agent.User && !row.meta:
		entry.Pasted = r.pasted(content, row.at)
	case row.kind == "attachment":
		entry.Pasted = r.pasted(row.queued, row.at)
	case row.kind != agent.User && row.kind != agent.Assistant && content.Exists():
		entry.JSON = native.Aside(row.kind, line)
	}
	if !r.inherited(row.at) {
		r.describe(row)
		switch row.kind {
		case agent.User:
			r.user(row, content)
		case agent.Assistant:
			r.assistant(row, content)
		case "progress":
			r.summary.OtherMessages++
		}
	}
	return r.emit(entry)
}

func (r *reader) describe(row row) {
	r.summary.Saw(row.at)
	set := func(field *string, value string) {
		if value != "" && value != *field {
			*field = strings.Clone(value)
		}
	}
	if r.stream == agent.MainStream {
		set(&r.summary.AgentVersion, row.version)
		set(&r.summary.Slug, row.slug)
	}
	if r.summary.SessionID == "" {
		set(&r.summary.SessionID, row.session)
	}
}

// blocks yields the blocks of a content list, and none for a plain string.
func blocks(content gjson.Result) []gjson.Result {
	if !content.IsArray() {
		return nil
	}
	return content.Array()
}

func (r *reader) pasted(content gjson.Result, at time.Time) []agent.Image {
	if r.stream != agent.MainStream || !strings.Contains(content.Raw, `"base64"`) {
		return nil
	}
	var media agent.Blocks
	for _, block := range blocks(content) {
		source := block.Get("source")
		media = append(media, agent.Block{Type: block.Get("type").Str, Source: &agent.Media{
			Type: source.Get("type").Str, MediaType: source.Get("media_type").Str, Data: source.Get("data").Str,
		}})
	}
	return native.Pasted(media, at, &r.summary)
}

func (r *reader) user(row row, content gjson.Result) {
	r.summary.UserMessages++
	r.text(row, content.Str)
	for _, block := range blocks(content) {
		switch block.Get("type").Str {
		case agent.TextBlock:
			r.text(row, block.Get("text").Str)
		case agent.ToolResultBlock:
			id := block.Get("tool_use_id").Str
			if paths := r.touching[id]; paths != nil && !block.Get("is_error").Bool() {
				r.files.Add(paths...)
			}
			delete(r.touching, id)
		}
	}
}

func (r *reader) text(row row, text string) {
	if strings.HasPrefix(text, "<command-") {
		command := strings.TrimPrefix(native.Between(text, "command-name"), "/")
		r.skill = skillRequest{name: strings.Clone(command), byUser: !row.meta && r.stream == agent.MainStream}
	}
	if !row.meta || !strings.HasPrefix(text, skillIntro) {
		return
	}
	// One response can ask for several skills, so the latest request may be for another.
	if _, short, _ := strings.Cut(r.skill.name, ":"); row.byCall {
		r.skill.byUser = false
		if first, _, _ := strings.Cut(text, "\n"); !strings.HasSuffix(first, cmp.Or(short, r.skill.name)) {
			r.skill.name = ""
		}
	}
	use := r.skill.use(text)
	use.Time = row.at
	use.InSubagent = r.stream != agent.MainStream
	r.summary.Skills = append(r.summary.Skills, use)
	if !row.byCall {
		r.skill = skillRequest{}
	}
}

func (r *reader) assistant(row row, content gjson.Result) {
	r.summary.AssistantMessages++
	r.bill.addRow(r.stream, row)
	for _, block := range blocks(content) {
		if block.Get("type").Str != agent.ToolUseBlock {
			continue
		}
		id := native.Keep(block.Get("id"))
		tool := native.Keep(block.Get("name"))
		if r.calls[id] && id != "" {
			continue
		}
		r.calls[id] = true
		r.summary.UsedTool(tool)
		input := block.Get("input")
		switch tool {
		case "Skill":
			r.skill = skillRequest{name: native.Keep(input.Get("skill"))}
		case "Read", "Write", "Edit", "MultiEdit":
			r.touching[id] = []string{strings.Clone(native.Abs(row.cwd, input.Get("file_path").Str))}
		case "NotebookEdit":
			r.touching[id] = []string{strings.Clone(native.Abs(row.cwd, input.Get("notebook_path").Str))}
		}
	}
}

// sideRequests bills compaction, which has no assistant row. One row names the model, a later one the usage.
func (r *reader) sideRequests(ctx context.Context, source agent.Source) error {
	r.stream = agent.MainStream
	model := r.summary.Model
	return native.Each(ctx, source, &r.summary, func(_ []byte, record gjson.Result) error {
		request := record.Get("attachment")
		model = cmp.Or(native.Keep(request.Get("sent.model")), model)
		at := native.Time(record.Get("timestamp"))
		if !r.inherited(at) {
			response := agent.Response{Stream: r.stream, ID: request.Get("came.requestId").Str, Model: model, Time: at}
			r.bill.add(response, request.Get("came.usage"))
		}
		return nil
	})
}
