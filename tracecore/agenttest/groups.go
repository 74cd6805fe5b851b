package agenttest

import (
	"github.com/trace/trace/tracecore/agent"
	"github.com/tidwall/gjson"
)

// GroupTokens adds up, by model, the named groups of [Expected] totals that list reasoning apart from output.
func GroupTokens(expected gjson.Result, groups ...string) map[string]agent.Tokens {
	sums := map[string]agent.Tokens{}
	for _, group := range groups {
		for model, n := range expected.Get("tokens." + group).ForEach {
			sums[model.Str] = sums[model.Str].Plus(agent.Tokens{
				Input:      n.Get("input").Int(),
				Output:     n.Get("output").Int() + n.Get("reasoning").Int(),
				CacheRead:  n.Get("cache_read").Int(),
				CacheWrite: n.Get("cache_write").Int(),
			})
		}
	}
	return sums
}
