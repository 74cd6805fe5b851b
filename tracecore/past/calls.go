package past

import (
	"bytes"
	"context"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// TellsCalls reports whether a provider's transcripts say which calls ran.
func TellsCalls(provider agent.Provider) bool {
	_, past := provider.(agent.PastCallLister)
	_, live := provider.(agent.CallLister)
	return past || live
}

// Calls returns the file and shell calls that ran in a session, in order. One whose time is not known is left out.
func Calls(ctx context.Context, provider agent.Provider, transcript agent.Transcript) ([]agent.PastCall, error) {
	if lister, ok := provider.(agent.PastCallLister); ok {
		return lister.PastCalls(ctx, transcript)
	}
	lister, ok := provider.(agent.CallLister)
	if !ok {
		return nil, nil
	}
	calls, err := lister.Calls(transcript, time.Time{})
	if err != nil || len(calls) == 0 {
		return nil, err
	}
	asked := requestsByID{}
	summary, err := provider.Read(ctx, transcript, asked.add)
	var ran []agent.PastCall
	for _, call := range calls {
		// Equal calls can have the same id, so each takes the next request.
		requests := asked[call.ID]
		if len(requests) == 0 || call.Refused {
			continue
		}
		asked[call.ID] = requests[1:]
		dated := requests[0]
		dated.Call = call
		if dated.Asker == "" {
			dated.Asker = summary.Model
		}
		// A fork has copies of the calls from before its start.
		if !dated.Asked.IsZero() && !dated.Asked.Before(summary.Started) {
			ran = append(ran, dated)
		}
	}
	return ran, err
}

type requestsByID map[string][]agent.PastCall

func (r requestsByID) add(entry agent.Entry) error {
	if !bytes.Contains(entry.JSON, []byte(`"tool_use"`)) {
		return nil
	}
	fields := gjson.GetManyBytes(entry.JSON, "timestamp", "message.model", `message.content.#(type=="tool_use")#.id`)
	for _, id := range fields[2].Array() {
		r[id.Str] = append(r[id.Str], agent.PastCall{Asked: native.Time(fields[0]), Asker: fields[1].Str})
	}
	return nil
}

// Requests returns the billed requests of a session. One whose time is not known gets that of the session's start.
func Requests(ctx context.Context, provider agent.Provider, transcript agent.Transcript) ([]agent.Response, error) {
	if reader, ok := provider.(agent.UsageReader); ok {
		return reader.Usage(ctx, transcript)
	}
	summary, err := provider.Read(ctx, transcript, func(agent.Entry) error { return nil })
	for n, response := range summary.Responses {
		if response.Time.IsZero() {
			summary.Responses[n].Time = summary.Started
		}
	}
	return summary.Responses, err
}
