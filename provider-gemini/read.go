package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// Read gives each message once, in its last version. Messages that compression
// or a rewind removed stay, since they were said and paid for.
func (provider) Read(ctx context.Context, transcript agent.Transcript, emit func(agent.Entry) error) (agent.Summary, error) {
	session := transcript.Session
	r := reader{
		summary: agent.Summary{SessionID: session.ID, AgentVersion: session.AgentVersion, Vendor: "google", Model: session.Model},
		emit:    emit,
		root:    session.Home,
		spawned: map[string]agent.Subagent{},
	}
	for _, source := range chats(transcript.Sources) {
		r.stream = streamOf(source)
		r.ids = map[string]string{}
		r.visited = 0
		r.index = index{final: map[string]int{}, answered: map[string]bool{}, summaries: map[string]bool{}}
		if err := eachRecord(ctx, source, &r.summary, r.index.add); err != nil {
			return r.summary, err
		}
		if err := eachRecord(ctx, source, &r.summary, r.record); err != nil && !errors.Is(err, fs.SkipAll) {
			return r.summary, err
		}
		if r.stream != agent.MainStream {
			r.summary.Subagents = append(r.summary.Subagents, agent.Subagent{ID: r.stream})
		}
	}
	for i, child := range r.summary.Subagents {
		r.summary.Subagents[i] = cmp.Or(r.spawned[child.ID], child)
	}
	r.summary.Files = r.files.Sorted()
	return r.summary, nil
}

// index is what a first pass learns about a chat, so that the second need hold no message.
type index struct {
	records   int
	final     map[string]int  // by message id, the record with its last version
	answered  map[string]bool // calls whose result has a message of its own
	summaries map[string]bool // user messages that compression wrote
	lastUser  string
}

func (x *index) add(_ []byte, record gjson.Result) error {
	x.records++
	if id := record.Get("id"); id.Exists() {
		x.message(native.Keep(id), record)
		return nil
	}
	// Some versions write the whole history again. Only what is new in it counts.
	for _, m := range record.Get("$set.messages").Array() {
		if id := m.Get("id"); x.final[id.Str] == 0 {
			x.message(native.Keep(id), m)
		}
	}
	return nil
}

func (x *index) message(id string, m gjson.Result) {
	x.final[id] = x.records
	content := m.Get("content")
	if m.Get("type").Str != "user" {
		if strings.HasPrefix(content.Get("0.text").Str, "Got it. Thanks for the additional context") {
			x.summaries[x.lastUser] = true
		}
		return
	}
	x.lastUser = id
	for _, part := range parts(content) {
		if call := part.Get("functionResponse.id"); call.Exists() {
			x.answered[native.Keep(call)] = true
		}
	}
}

type reader struct {
	summary agent.Summary
	emit    func(agent.Entry) error
	root    string
	spawned map[string]agent.Subagent
	files   native.Files

	stream  string
	index   index
	visited int
	ids     map[string]string // from Gemini's call ids to those that we derive
}

func (r *reader) record(line []byte, record gjson.Result) error {
	r.visited++
	if r.visited > r.index.records {
		return fs.SkipAll // The file has grown since the first pass.
	}
	if record.Get("id").Exists() {
		return r.message(line, record)
	}
	set := record.Get("$set")
	if history := set.Get("messages"); history.IsArray() {
		for _, m := range history.Array() {
			if err := r.message([]byte(m.Raw), m); err != nil {
				return err
			}
		}
		return nil
	}
	if fields := set.Map(); len(fields) == 1 && fields["lastUpdated"].Exists() {
		return nil
	}
	r.summary.Saw(native.Time(record.Get("startTime")))
	if r.stream == agent.MainStream {
		r.summary.SessionID = cmp.Or(r.summary.SessionID, native.Keep(record.Get("sessionId")))
	}
	return r.emit(agent.Entry{Stream: r.stream, JSON: line})
}

func (r *reader) message(line []byte, record gjson.Result) error {
	fields := record.Map()
	id := fields["id"].String()
	if r.index.final[id] != r.visited {
		return nil
	}
	m := agent.Message{UUID: id, Timestamp: native.Time(fields["timestamp"]), SourceEvent: json.RawMessage(line)}
	switch fields["type"].Str {
	case "gemini":
		return r.assistant(m, fields)
	case "user":
		m.Type = agent.User
		m.Body.Content, m.IsMeta = userBlocks(fields["content"], r.ids)
		if shown, _ := userBlocks(fields["displayContent"], nil); shown.Text() != "" {
			// It is the prompt before a slash command was expanded.
			m.Body.Content = append(native.Text(shown.Text()), withoutText(m.Body.Content)...)
		}
		m.IsMeta = m.IsMeta || r.index.summaries[id] || (r.stream != agent.MainStream && m.Body.Content.Text() != "")
		if m.IsMeta {
			return r.write(m)
		}
		return r.write(m, native.Pasted(m.Body.Content, m.Timestamp, &r.summary)...)
	}
	return r.emit(agent.Entry{Stream: r.stream, JSON: line})
}

func (r *reader) write(m agent.Message, pasted ...agent.Image) error {
	return native.Writer{Summary: &r.summary, Emit: r.emit}.Message(r.stream, m, pasted...)
}

func (r *reader) assistant(m agent.Message, fields map[string]gjson.Result) error {
	m.Type = agent.Assistant
	m.Body.Model = native.Keep(fields["model"])
	m.Body.Content = modelBlocks(fields["thoughts"], fields["content"])
	if usage := fields["tokens"]; usage.IsObject() {
		r.summary.Responses = append(r.summary.Responses, agent.Response{Stream: r.stream, Model: m.Body.Model, Time: m.Timestamp, Tokens: tokensOf(usage)})
	}
	if r.stream == agent.MainStream {
		r.summary.Model = cmp.Or(m.Body.Model, r.summary.Model)
	}
	var results []agent.Message
	for _, raw := range fields["toolCalls"].Array() {
		logged := parseCall(raw, r.root)
		r.ids[strings.Clone(logged.id)] = logged.call.ID
		r.note(logged)
		m.Body.Content = append(m.Body.Content, agent.Block{
			Type: agent.ToolUseBlock, ID: logged.call.ID, Name: logged.call.Tool, Input: native.Input(logged.args.Raw),
		})
		if len(parts(logged.result)) > 0 && !r.index.answered[logged.id] {
			results = append(results, logged.resultMessage(raw))
		}
	}
	err := r.write(m)
	for i := 0; i < len(results) && err == nil; i++ {
		err = r.write(results[i])
	}
	return err
}

// note adds a call's files, skill and subagent to the summary.
func (r *reader) note(logged loggedCall) {
	if logged.child != "" {
		id := strings.Clone(logged.child)
		task, _, _ := strings.Cut(logged.args.Get("prompt").Str, "\n")
		r.spawned[id] = agent.Subagent{ID: id, Type: strings.Clone(cmp.Or(logged.args.Get("agent_name").Str, logged.call.Tool)), Description: strings.Clone(task)}
	}
	if logged.status != "success" {
		return
	}
	r.files.Add(native.Touched(logged.call)...)
	if dir := logged.call.SkillDir; dir != "" {
		use := agent.SkillUse{Name: native.Keep(logged.args.Get("name")), Dir: dir, Time: logged.at, InSubagent: r.stream != agent.MainStream}
		use.ByUser = logged.byUser()
		if strings.Contains(strings.ReplaceAll(dir, `\`, "/"), "/.gemini/extensions/") {
			use.Source = "plugin"
		}
		r.summary.Skills = append(r.summary.Skills, use)
	}
}
