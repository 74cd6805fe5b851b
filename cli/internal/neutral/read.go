package neutral

import (
	"cmp"
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

// Read goes through the events once for each conversation.
func (provider) Read(ctx context.Context, transcript agent.Transcript, emit func(agent.Entry) error) (agent.Summary, error) {
	session := transcript.Session
	summary := agent.Summary{SessionID: session.ID, AgentVersion: session.AgentVersion}
	source, found := native.Find(transcript.Sources, agent.KeptSource)
	if !found {
		return summary, nil
	}
	r := reader{Writer: native.Writer{Summary: &summary, Emit: emit}, streams: []string{agent.MainStream}}
	for i := 0; i < len(r.streams); i++ {
		r.stream = r.streams[i]
		r.started = map[string]bool{}
		err := native.Each(ctx, source, &summary, r.record)
		if err != nil {
			return summary, err
		}
	}
	summary.Model = cmp.Or(native.MainModel(summary.Responses), session.Model)
	summary.Files = r.files.Sorted()
	return summary, nil
}

type reader struct {
	native.Writer
	files   native.Files
	streams []string

	stream  string
	model   string // the last that an event named
	started map[string]bool
}

func (r *reader) record(line []byte, record gjson.Result) error {
	stream := cmp.Or(native.Keep(record.Get("subagent")), agent.MainStream)
	if !slices.Contains(r.streams, stream) {
		r.streams = append(r.streams, stream)
		r.Summary.Subagents = append(r.Summary.Subagents, agent.Subagent{ID: stream})
	}
	if stream != r.stream {
		return nil
	}
	e, err := parse(line)
	if err != nil {
		r.Summary.Warn("an event that this release cannot read is left out")
		return nil
	}
	r.Summary.Saw(e.Time)
	r.model = cmp.Or(e.Model, r.model)
	if used := e.Usage; used != nil {
		tokens := agent.Tokens{Input: int64(used.Input), Output: int64(used.Output), CacheRead: int64(used.CacheRead), CacheWrite: int64(used.CacheWrite)}
		r.Summary.Responses = append(r.Summary.Responses, agent.Response{Stream: stream, Model: r.model, Tokens: tokens, CostUSD: used.CostUSD, Time: e.Time})
	}
	// The blocks hold the texts, so the source need not.
	source := native.Without(record, "text", "reasoning", "call.content", "call.edits", "call.output")
	for _, message := range r.messages(e) {
		message.Timestamp = e.Time
		message.SourceEvent = source
		err = r.Message(stream, message)
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) messages(e event) []agent.Message {
	switch e.Kind {
	case prompt:
		return []agent.Message{{Type: agent.User, IsMeta: r.stream != agent.MainStream, Body: agent.Body{Content: native.Text(e.Text)}}}
	case reply:
		blocks := native.Text(e.Text)
		if e.Reasoning != "" {
			blocks = slices.Insert(blocks, 0, agent.Block{Type: agent.ThinkingBlock, Thinking: e.Reasoning})
		}
		return r.said(blocks...)
	case toolStart:
		r.started[e.Call.ID] = true
		return r.said(e.Call.request(e.Cwd))
	case toolEnd:
		return r.result(e)
	}
	return nil
}

func (r *reader) said(blocks ...agent.Block) []agent.Message {
	if len(blocks) == 0 {
		return nil
	}
	return []agent.Message{{Type: agent.Assistant, Body: agent.Body{Model: r.model, Content: blocks}}}
}

// result also gives the request of a call whose start was never reported.
func (r *reader) result(e event) []agent.Message {
	var messages []agent.Message
	if !r.started[e.Call.ID] {
		messages = r.said(e.Call.request(e.Cwd))
	}
	delete(r.started, e.Call.ID)
	if !e.Call.Failed {
		r.files.Add(native.Touched(e.Call.translate(e.Cwd))...)
	}
	result := agent.Block{Type: agent.ToolResultBlock, ToolUseID: e.Call.ID, Content: native.Text(e.Call.Output), IsError: e.Call.Failed}
	return append(messages, agent.Message{Type: agent.User, Body: agent.Body{Content: agent.Blocks{result}}})
}
