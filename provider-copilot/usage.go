package copilot

import (
	"bytes"
	"context"
	"slices"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// usage collects the token counts of the CLI's log.
type usage struct {
	requests    []agent.Response
	compactions []agent.Response // in no other count
	// totals are those of the last shutdown, which cover every resume. Older releases have nothing else.
	totals []agent.Response
}

func (u *usage) add(record gjson.Result) {
	switch record.Get("type").Str {
	case "session.usage_record":
		counts := record.Get("data.usage")
		u.requests = charge(u.requests, record, counts.Get("model"), counts)
	case "session.compaction_complete":
		counts := record.Get("data.compactionTokensUsed")
		u.compactions = charge(u.compactions, record, counts.Get("model"), counts)
	case "session.shutdown":
		u.totals = nil
		for model, metrics := range record.Get("data.modelMetrics").ForEach {
			u.totals = charge(u.totals, record, model, metrics.Get("usage"))
		}
	}
}

func (u *usage) responses() []agent.Response {
	if len(u.requests) == 0 {
		return slices.Concat(u.totals, u.compactions)
	}
	return slices.Concat(u.requests, u.compactions)
}

// charge adds counts whose input includes the cache, and whose output includes the reasoning.
func charge(responses []agent.Response, record, model, counts gjson.Result) []agent.Response {
	count := native.Members(counts, "inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
	used := agent.Tokens{
		Output:     max(0, count["outputTokens"].Int()),
		CacheRead:  max(0, count["cacheReadTokens"].Int()),
		CacheWrite: max(0, count["cacheWriteTokens"].Int()),
	}
	used.Input = max(0, count["inputTokens"].Int()-used.CacheRead-used.CacheWrite)
	if used == (agent.Tokens{}) {
		return responses
	}
	at := native.Time(record.Get("timestamp"))
	return append(responses, agent.Response{Stream: streamOf(record), Model: native.Keep(model), Tokens: used, Time: at})
}

// Usage parses only the records of the session itself, which are few.
func (provider) Usage(ctx context.Context, transcript agent.Transcript) ([]agent.Response, error) {
	log, found := findLog(transcript.Sources)
	if !found {
		return nil, nil
	}
	var u usage
	err := native.EachWanted(ctx, log, mayCount, func(_ []byte, record gjson.Result) error {
		u.add(record)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for n := range u.compactions {
		u.compactions[n].Extra = true
	}
	inEditor, err := editorResponses(ctx, transcript.Sources, &agent.Summary{})
	return append(u.responses(), inEditor...), err
}

// mayCount goes by a record's type, which the CLI writes first.
func mayCount(line []byte) bool {
	kind, comesFirst := bytes.CutPrefix(line, []byte(`{"type":"`))
	return !comesFirst || bytes.HasPrefix(kind, []byte("session."))
}
