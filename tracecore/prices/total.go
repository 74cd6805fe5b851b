package prices

import (
	"slices"

	"github.com/trace/trace/tracecore/agent"
)

// Total adds up requests. Its token counts are disjoint.
type Total struct {
	Requests   int     `json:"requests"`
	Input      int64   `json:"input_tokens"`
	Output     int64   `json:"output_tokens"`
	CacheRead  int64   `json:"cache_read_tokens"`
	CacheWrite int64   `json:"cache_write_tokens"`
	CostUSD    float64 `json:"cost_usd"`
	// Unpriced counts the tokens that the cost leaves out, as their models have no price.
	Unpriced       int64    `json:"unpriced_tokens"`
	UnpricedModels []string `json:"unpriced_models,omitempty"`
	// Fast counts the tokens of a faster mode. They have the standard price here, which is too low.
	Fast int64 `json:"fast_tokens"`
}

// Price returns the total of one request. The agent's own figure comes before the table's.
func (t Table) Price(request agent.Response) Total {
	tokens := request.Tokens
	total := Total{
		Requests: 1, Input: tokens.Input, Output: tokens.Output,
		CacheRead: tokens.CacheRead, CacheWrite: tokens.CacheWrite + tokens.CacheWrite1h, CostUSD: request.CostUSD,
	}
	if request.CostUSD > 0 {
		return total
	}
	usd, known := t.Cost(request.Model, tokens)
	total.CostUSD = usd
	switch {
	case !known && total.Tokens() > 0:
		total.Unpriced = total.Tokens()
		total.UnpricedModels = []string{request.Model}
	case request.Fast:
		total.Fast = total.Tokens()
	}
	return total
}

// Tokens is the number of tokens of every kind.
func (t Total) Tokens() int64 { return t.Input + t.Output + t.CacheRead + t.CacheWrite }

// Add adds another total to this one.
func (t *Total) Add(other Total) {
	t.Requests += other.Requests
	t.Input += other.Input
	t.Output += other.Output
	t.CacheRead += other.CacheRead
	t.CacheWrite += other.CacheWrite
	t.CostUSD += other.CostUSD
	t.Unpriced += other.Unpriced
	t.Fast += other.Fast
	for _, model := range other.UnpricedModels {
		if at, listed := slices.BinarySearch(t.UnpricedModels, model); !listed {
			t.UnpricedModels = slices.Insert(slices.Clone(t.UnpricedModels), at, model)
		}
	}
}

// Partial reports whether the cost leaves anything out.
func (t Total) Partial() bool { return t.Unpriced+t.Fast > 0 || len(t.UnpricedModels) > 0 }
