package codex

import (
	"github.com/trace/trace/tracecore/agent"
	"github.com/tidwall/gjson"
)

// parseUsage makes the counts disjoint. Codex's input holds what was read from the cache or written to it.
func parseUsage(usage gjson.Result) agent.Tokens {
	read := usage.Get("cached_input_tokens").Int()
	written := usage.Get("cache_write_input_tokens").Int()
	return agent.Tokens{
		Input:      max(0, usage.Get("input_tokens").Int()-read-written),
		Output:     usage.Get("output_tokens").Int(),
		CacheRead:  read,
		CacheWrite: written,
	}
}

// counter recovers requests from the cumulative counts that are all an older
// rollout has. They repeat, and in a fork they start at the parent's total.
type counter struct {
	seen  map[agent.Tokens]bool
	total agent.Tokens
}

// next returns the usage of the request behind a token_count row, unless the row is a repeat.
func (c *counter) next(info gjson.Result) (agent.Tokens, bool) {
	total, before := parseUsage(info.Get("total_token_usage")), c.total
	if total == (agent.Tokens{}) || c.seen[total] {
		return agent.Tokens{}, false
	}
	if c.seen == nil {
		c.seen = map[agent.Tokens]bool{}
	}
	c.seen[total] = true
	c.total = total
	// The request's own figure stays right when a counter restarts or two interleave.
	if last := parseUsage(info.Get("last_token_usage")); last != (agent.Tokens{}) {
		return last, true
	}
	if total.Output < before.Output {
		return total, true
	}
	return agent.Tokens{
		Input:      max(0, total.Input-before.Input),
		Output:     total.Output - before.Output,
		CacheRead:  max(0, total.CacheRead-before.CacheRead),
		CacheWrite: max(0, total.CacheWrite-before.CacheWrite),
	}, true
}
