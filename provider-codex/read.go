package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// Read converts messages and calls to the viewer's shape, and passes other rows on as they are.
func (provider) Read(ctx context.Context, transcript agent.Transcript, emit func(agent.Entry) error) (agent.Summary, error) {
	session := transcript.Session
	r := reader{
		summary: agent.Summary{SessionID: session.ID, AgentVersion: session.AgentVersion, SchemaVersion: "v2", Vendor: "openai", Model: session.Model},
		emit:    emit,
		billed:  map[string]bool{},
	}
	for _, source := range rollouts(transcript.Sources) {
		r.enter(source, session.Model)
		if err := eachRow(ctx, source, &r.summary, r.row); err != nil {
			return r.summary, err
		}
	}
	r.summary.Files = r.files.Sorted()
	return r.summary, nil
}

type reader struct {
	summary agent.Summary
	emit    func(agent.Entry) error
	billed  map[string]bool // response ids
	files   native.Files
	thread
}

func (r *reader) enter(source agent.Source, model string) {
	r.thread = thread{stream: streamOf(source), model: model, asked: map[string]bool{}, skills: map[string]bool{}}
	if r.stream != agent.MainStream {
		r.summary.Subagents = append(r.summary.Subagents, agent.Subagent{ID: r.stream})
	}
}

// thread is the state of one rollout.
type thread struct {
	stream, id, model string
	forked            bool
	firstOwn          int64 // rows with a lower ordinal are the parent's
	copying           bool  // the rows are the parent's, in a rollout that does not say where those end
	previous          time.Time

	answered bool // the model has said something of its own
	exact    bool // the rollout has a record for each request
	counter  counter
	opening  burst

	asked  map[string]bool // ids of the model's own calls
	skills map[string]bool // folders loaded in this turn
}

// row is one line of a rollout.
type row struct {
	line    []byte
	kind    string
	at      time.Time
	ordinal gjson.Result
	payload gjson.Result
}

func parseRow(line []byte, record gjson.Result) row {
	r := row{line: line}
	for key, value := range record.All() {
		switch key.Str {
		case "type":
			r.kind = value.Str
		case "timestamp":
			r.at = native.Time(value)
		case "ordinal":
			r.ordinal = value
		case "payload":
			r.payload = value
		}
	}
	if !r.payload.Exists() { // The first versions wrote the header and the items bare.
		r.payload = record
		if r.kind != "" {
			r.kind = "response_item"
		} else if record.Get("id").Exists() {
			r.kind = "session_meta"
		}
	}
	return r
}

func (r *reader) row(line []byte, record gjson.Result) error {
	row := parseRow(line, record)
	if row.kind == "event_msg" && row.payload.Get("type").Str == "token_count" && row.payload.Get("info").IsObject() {
		r.opening.add(row.at)
	}
	if r.inherited(row) {
		switch row.kind {
		case "turn_context":
			r.model = cmp.Or(native.Keep(row.payload.Get("model")), r.model)
		case "event_msg":
			r.counter.next(row.payload.Get("info"))
		}
		return nil
	}
	r.summary.Saw(row.at)
	switch row.kind {
	case "session_meta":
		r.begin(row.payload)
	case "turn_context":
		r.model = cmp.Or(native.Keep(row.payload.Get("model")), r.model)
		clear(r.skills)
	case "token_usage_record":
		r.exact = true
		if id := native.Keep(row.payload.Get("response_id")); id == "" || !r.billed[id] {
			r.billed[id] = true
			r.bill(row.at, cmp.Or(native.Keep(row.payload.Get("model")), r.model), parseUsage(row.payload.Get("usage")))
		}
	case "event_msg":
		return r.event(row)
	case "response_item":
		return r.item(row)
	}
	return r.keep(row)
}

func (r *reader) keep(row row) error {
	return r.emit(agent.Entry{Stream: r.stream, JSON: row.line})
}

// inherited reports whether a row is a copy from the thread that this one branched off.
func (t *thread) inherited(row row) bool {
	if t.id == "" {
		return false
	}
	if t.firstOwn > 0 {
		return row.ordinal.Exists() && row.ordinal.Int() < t.firstOwn
	}
	// Older versions write the copy in one burst after the parent's header. Turn ids grow with time, like thread ids.
	switch {
	case row.kind == "session_meta":
		t.copying = row.payload.Get("id").Str != t.id
	case t.copying:
		turn := row.payload.Get("turn_id").Str
		t.copying = row.at.Sub(t.previous) < time.Second && (len(turn) != len(t.id) || turn < t.id)
	}
	if row.at.After(t.previous) {
		t.previous = row.at
	}
	return t.copying
}

func (r *reader) begin(payload gjson.Result) {
	meta := native.Members(payload, "id", "forked_from_id", "subagent_history_start_ordinal", "agent_role", "agent_path", "agent_nickname", "cli_version")
	r.id = native.Keep(meta["id"])
	r.forked = meta["forked_from_id"].Str != ""
	r.firstOwn = meta["subagent_history_start_ordinal"].Int()
	if r.stream != agent.MainStream {
		child := &r.summary.Subagents[len(r.summary.Subagents)-1]
		child.Type = cmp.Or(native.Keep(meta["agent_role"]), "default")
		child.Description = cmp.Or(native.Keep(meta["agent_path"]), native.Keep(meta["agent_nickname"]))
		return
	}
	r.summary.SessionID = cmp.Or(r.summary.SessionID, r.id)
	r.summary.AgentVersion = cmp.Or(native.Keep(meta["cli_version"]), r.summary.AgentVersion)
}

func (r *reader) bill(at time.Time, model string, tokens agent.Tokens) {
	r.summary.Responses = append(r.summary.Responses, agent.Response{Stream: r.stream, Model: model, Tokens: tokens, Time: at})
}

func (r *reader) event(row row) error {
	kind := row.payload.Get("type").Str
	if kind == "thread_settings_applied" { // A compaction can come before the first turn_context.
		r.model = cmp.Or(native.Keep(row.payload.Get("thread_settings.model")), r.model)
	}
	if kind == "token_count" && !r.exact {
		if tokens, fresh := r.counter.next(row.payload.Get("info")); fresh && (r.answered || !r.forked) {
			r.bill(row.at, r.model, tokens)
		}
	}
	done, ok := parseAction(row.payload)
	if !ok || done.call.Refused {
		return r.keep(row)
	}
	if !done.call.Failed {
		r.files.Add(native.Touched(done.call)...)
		for _, path := range done.reads() {
			r.files.Add(path)
			r.useSkill(path, "", row.at)
		}
	}
	if r.asked[done.call.ID] {
		return r.keep(row)
	}
	// A call made by a script gets messages under the id that its hooks had. The model made
	// no such call, so they are not counted.
	use, result := done.messages(row, r.model)
	uncounted := native.Writer{Summary: &agent.Summary{}, Emit: r.emit}
	if err := uncounted.Message(r.stream, use); err != nil {
		return err
	}
	return uncounted.Message(r.stream, result)
}

// useSkill counts a skill once a turn, since the model may read it in parts. Only the user's choice comes with a name.
func (r *reader) useSkill(definition, chosen string, at time.Time) {
	dir := skillAt(definition)
	if chosen != "" && filepath.IsAbs(definition) {
		dir = native.SkillDir(definition)
	}
	dir = strings.Clone(dir)
	if dir == "" || r.skills[dir] {
		return
	}
	r.skills[dir] = true
	main := r.stream == agent.MainStream
	use := agent.SkillUse{Name: cmp.Or(strings.Clone(chosen), filepath.Base(dir)), Dir: dir, Time: at, ByUser: chosen != "" && main, InSubagent: !main}
	if strings.Contains(filepath.ToSlash(dir), "/plugins/cache/") {
		use.Source = "plugin"
	}
	r.summary.Skills = append(r.summary.Skills, use)
}

func (r *reader) item(row row) error {
	m, isMessage := convertItem(row.payload)
	if !isMessage {
		if tool, isCall := strings.CutSuffix(row.payload.Get("type").Str, "_call"); isCall {
			r.summary.UsedTool(strings.Clone(tool))
		}
		return r.keep(row)
	}
	m.UUID = row.payload.Get("id").Str
	m.Timestamp = row.at
	m.SourceEvent = json.RawMessage(row.line)
	var pasted []agent.Image
	switch first := m.Body.Content; {
	case m.Type == agent.Assistant:
		m.Body.Model = r.model
		r.answered = true
		if r.stream == agent.MainStream {
			r.summary.Model = r.model
		}
		if len(first) > 0 && first[0].ID != "" {
			r.asked[strings.Clone(first[0].ID)] = true
		}
	case m.IsMeta:
		if text := first.Text(); strings.HasPrefix(text, "<skill>") {
			r.useSkill(native.Between(text, "path"), native.Between(text, "name"), row.at)
		}
	case r.stream == agent.MainStream:
		pasted = native.Pasted(first, row.at, &r.summary)
	default:
		m.IsMeta = first.Text() != "" // A subagent's prompt is its parent's.
	}
	return native.Writer{Summary: &r.summary, Emit: r.emit}.Message(r.stream, m, pasted...)
}
