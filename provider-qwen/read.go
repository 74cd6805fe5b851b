package qwen

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

func (provider) Read(ctx context.Context, transcript agent.Transcript, emit func(agent.Entry) error) (agent.Summary, error) {
	summary := agent.Summary{SessionID: transcript.Session.ID}
	r := reader{Writer: native.Writer{Summary: &summary, Emit: emit}}
	for _, chat := range chats(transcript.Sources) {
		r.stream = streamOf(chat)
		r.asked = pending{}
		if r.stream != agent.MainStream {
			subagent, model := describeSubagent(transcript.Sources, r.stream)
			summary.Subagents = append(summary.Subagents, subagent)
			r.model = model
		}
		err := native.Each(ctx, chat, &summary, r.record)
		if err != nil {
			return summary, err
		}
	}
	summary.Responses = r.responses()
	summary.Model = cmp.Or(native.MainModel(summary.Responses), transcript.Session.Model)
	if strings.HasPrefix(summary.Model, "qwen") {
		summary.Vendor = "alibaba"
	}
	summary.Files = r.files.Sorted()
	return summary, nil
}

type reader struct {
	native.Writer
	files native.Files
	// Telemetry lists every request, also a compression's. Messages serve a chat that has none.
	fromTelemetry, fromMessages []agent.Response

	stream string
	model  string // of a subagent, whose messages name none
	asked  pending
}

func (r *reader) record(_ []byte, record gjson.Result) error {
	r.Summary.SessionID = cmp.Or(r.Summary.SessionID, native.Keep(record.Get("sessionId")))
	r.Summary.AgentVersion = cmp.Or(native.Keep(record.Get("version")), r.Summary.AgentVersion)
	r.charge(record)
	message, ok := convert(record)
	if !ok {
		return nil // System lines repeat the calls, whole files and the history.
	}
	for _, call := range r.asked.follow(record) {
		r.noteCall(call, message)
	}
	var pasted []agent.Image
	switch {
	case message.Type == agent.Assistant:
		message.Body.Model = cmp.Or(message.Body.Model, r.model)
	case record.Get("type").Str != agent.User:
	case r.stream != agent.MainStream:
		message.IsMeta = true
	case !message.IsMeta:
		pasted = native.Pasted(message.Body.Content, message.Timestamp, r.Summary)
	}
	return r.Message(r.stream, message, pasted...)
}

func (r *reader) noteCall(call agent.Call, result agent.Message) {
	r.files.Add(native.Touched(call)...)
	if call.SkillDir != "" {
		r.Summary.Skills = append(r.Summary.Skills, agent.SkillUse{
			Name: filepath.Base(call.SkillDir), Dir: call.SkillDir, Time: result.Timestamp, InSubagent: r.stream != agent.MainStream,
		})
	}
}

const apiResponseEvent = "qwen-code.api_response"

// apiResponse returns the telemetry of one request, or nothing for any other record.
func apiResponse(record gjson.Result) gjson.Result {
	event := record.Get("systemPayload.uiEvent")
	if event.Get(`event\.name`).Str != apiResponseEvent {
		return gjson.Result{}
	}
	return event
}

func (r *reader) charge(record gjson.Result) {
	row := native.Members(record, "forkedFrom", "timestamp", "systemPayload", "usageMetadata", "model")
	if row["forkedFrom"].IsObject() {
		return // The session that it was copied from has paid for it.
	}
	at := native.Time(row["timestamp"])
	event := native.Members(row["systemPayload"].Get("uiEvent"),
		"event.name", "model", "subagent_id", "input_token_count", "cached_content_token_count", "output_token_count")
	used := tokens(event["input_token_count"], event["cached_content_token_count"], event["output_token_count"])
	if event["event.name"].Str == apiResponseEvent && used != (agent.Tokens{}) {
		stream := cmp.Or(native.Keep(event["subagent_id"]), r.stream)
		r.fromTelemetry = append(r.fromTelemetry, agent.Response{Stream: stream, Model: native.Keep(event["model"]), Tokens: used, Time: at})
	}
	counts := native.Members(row["usageMetadata"], "promptTokenCount", "cachedContentTokenCount", "candidatesTokenCount")
	used = tokens(counts["promptTokenCount"], counts["cachedContentTokenCount"], counts["candidatesTokenCount"])
	if used != (agent.Tokens{}) {
		model := cmp.Or(native.Keep(row["model"]), r.model)
		r.fromMessages = append(r.fromMessages, agent.Response{Stream: r.stream, Model: model, Tokens: used, Time: at})
	}
}

// tokens reads counts whose prompt includes the cache, and whose output includes the thoughts.
func tokens(prompt, cached, output gjson.Result) agent.Tokens {
	cacheRead := max(0, cached.Int())
	return agent.Tokens{Input: max(0, prompt.Int()-cacheRead), CacheRead: cacheRead, Output: max(0, output.Int())}
}

// responses charges a helper that left no chat to the main stream.
func (r *reader) responses() []agent.Response {
	if len(r.fromTelemetry) == 0 {
		return r.fromMessages
	}
	for i, response := range r.fromTelemetry {
		if !slices.ContainsFunc(r.Summary.Subagents, func(s agent.Subagent) bool { return s.ID == response.Stream }) {
			r.fromTelemetry[i].Stream = agent.MainStream
		}
	}
	return r.fromTelemetry
}
