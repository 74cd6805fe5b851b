package pi

import (
	"context"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// Usage passes over the prompts and the results of tools, which are most of a file.
func (provider) Usage(ctx context.Context, transcript agent.Transcript) ([]agent.Response, error) {
	source, found := native.Find(transcript.Sources, sessionSource)
	if !found {
		return nil, nil
	}
	var summary agent.Summary
	totals := tally{summary: &summary, pending: pendingCalls{}, vendors: map[string]string{}}
	wanted := native.Holding(`usage"`, `_change"`, `Session"`)
	err := native.EachWanted(ctx, source, wanted, func(_ []byte, raw gjson.Result) error {
		record := parseEntry(raw)
		charged := len(summary.Responses)
		totals.add(record)
		if len(summary.Responses) > charged {
			summary.Responses[charged].Extra = record.role != "assistant"
		}
		return nil
	})
	return summary.Responses, err
}
