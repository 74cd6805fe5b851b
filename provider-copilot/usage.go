package copilot

import (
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
	data := record.Get("data")
	switch record.Get("type").Str {
	case "session.usage_record":
		u.requests = charge(u.requests, record, data.Get("usage.model"), data.Get("usage"))
	case "session.compaction_complete":
		u.compactions = charge(u.compactions, record, data.Get("compactionTokensUsed.model"), data.Get("compactionTokensUsed"))
	case "session.shutdown":
		u.totals = nil
		for model, metrics := range data.Get("modelMetrics").ForEach {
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
	used := agent.Tokens{
		Output:     max(0, counts.Get("outputTokens").Int()),
		CacheRead:  max(0, counts.Get("cacheReadTokens").Int()),
		CacheWrite: max(0, counts.Get("cacheWriteTokens").Int()),
	}
	used.Input = max(0, counts.Get("inputTokens").Int()-used.CacheRead-used.CacheWrite)
	if used == (agent.Tokens{}) {
		return responses
	}
	at := native.Time(record.Get("timestamp"))
	return append(responses, agent.Response{Stream: streamOf(record), Model: native.Keep(model), Tokens: used, Time: at})
}
