package copilot

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

func (provider) Read(ctx context.Context, transcript agent.Transcript, emit func(agent.Entry) error) (agent.Summary, error) {
	summary := agent.Summary{SessionID: transcript.Session.ID, Model: transcript.Session.Model}
	log, found := findLog(transcript.Sources)
	if !found {
		return summary, nil
	}
	r := reader{
		Writer: native.Writer{Summary: &summary, Emit: emit},
		asked:  newPending(log, transcript.Session),
		images: map[string]*agent.Media{},
	}
	err := native.Each(ctx, log, &summary, r.firstPass)
	if err == nil && len(summary.Subagents) > 0 {
		err = r.subagents(ctx, log)
	}
	if err != nil {
		return summary, err
	}
	inEditor, err := editorResponses(ctx, transcript.Sources, &summary)
	summary.Responses = append(r.usage.responses(), inEditor...)
	summary.Model = cmp.Or(native.MainModel(summary.Responses), summary.Model)
	summary.Files = r.files.Sorted()
	return summary, err
}

type reader struct {
	native.Writer
	asked  *pending
	usage  usage
	files  native.Files
	images map[string]*agent.Media // by asset id
}

func streamOf(record gjson.Result) string {
	return cmp.Or(native.Keep(record.Get("agentId")), agent.MainStream)
}

// firstPass reads what concerns the whole session, and converts the main conversation.
func (r *reader) firstPass(_ []byte, record gjson.Result) error {
	stream := streamOf(record)
	data := record.Get("data")
	r.usage.add(record)
	switch record.Get("type").Str {
	case "session.start", "session.resume":
		r.Summary.SessionID = cmp.Or(r.Summary.SessionID, native.Keep(data.Get("sessionId")))
		r.Summary.AgentVersion = cmp.Or(native.Keep(data.Get("copilotVersion")), r.Summary.AgentVersion)
		r.Summary.Model = cmp.Or(native.Keep(data.Get("selectedModel")), r.Summary.Model)
		r.Summary.Saw(native.Time(record.Get("timestamp")))
		r.asked.moveTo(data)
	case "session.binary_asset":
		if strings.HasPrefix(data.Get("mimeType").Str, "image/") {
			r.images[data.Get("assetId").Str] = &agent.Media{Type: "base64", MediaType: data.Get("mimeType").Str, Data: data.Get("data").Str}
		}
	}
	if stream == agent.MainStream {
		return r.convert(stream, record)
	}
	if !slices.ContainsFunc(r.Summary.Subagents, func(s agent.Subagent) bool { return s.ID == stream }) {
		r.Summary.Subagents = append(r.Summary.Subagents, agent.Subagent{
			ID:          stream,
			Type:        cmp.Or(native.Keep(data.Get("agentType")), native.Keep(data.Get("agentName"))),
			Description: native.Keep(data.Get("agentDescription")),
		})
	}
	return nil
}

// subagents converts their records, which lie among those of the main conversation.
func (r *reader) subagents(ctx context.Context, log agent.Source) error {
	file, err := os.Open(log.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	spans := map[string][]native.Span{}
	err = native.Index(ctx, file, log.Name, r.Summary, func(span native.Span, record gjson.Result) {
		stream := streamOf(record)
		if stream != agent.MainStream {
			spans[stream] = append(spans[stream], span)
		}
	})
	if err != nil {
		return err
	}
	for _, subagent := range r.Summary.Subagents {
		for _, span := range spans[subagent.ID] {
			record, err := span.Read()
			if err == nil {
				err = r.convert(subagent.ID, record)
			}
			if err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
