package prices

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/trace/trace/tracecore/agent"
)

// model holds US dollars per million tokens.
type model struct {
	Input        *rate    `json:"input_mtok"`
	Output       *rate    `json:"output_mtok"`
	CacheRead    *rate    `json:"cache_read_mtok"`
	CacheWrite   *rate    `json:"cache_write_mtok"`
	CacheWrite1h *rate    `json:"cache_write_1h_mtok"`
	Aliases      []string `json:"aliases"`
}

// cost puts all of a request's tokens in the tier that its whole input reaches.
func (m model) cost(t agent.Tokens) float64 {
	size := t.Input + t.CacheRead + t.CacheWrite + t.CacheWrite1h
	price := func(count int64, rates ...*rate) float64 {
		return float64(count) * cmp.Or(rates...).at(size) / 1e6
	}
	return price(t.Input, m.Input) + price(t.Output, m.Output) + price(t.CacheRead, m.CacheRead, m.Input) +
		price(t.CacheWrite, m.CacheWrite, m.Input) + price(t.CacheWrite1h, m.CacheWrite1h, m.CacheWrite, m.Input)
}

// rate is written as a number, or as a base with tiers.
type rate struct {
	Base  float64 `json:"base"`
	Tiers []tier  `json:"tiers"`
}

type tier struct {
	Start int64   `json:"start"`
	Price float64 `json:"price"`
}

func (r *rate) UnmarshalJSON(data []byte) error {
	type plain rate
	var target any = &r.Base
	if bytes.HasPrefix(data, []byte("{")) {
		target = (*plain)(r)
	}
	if err := json.Unmarshal(data, target); err != nil {
		return err
	}
	if r.Base < 0 || slices.ContainsFunc(r.Tiers, func(t tier) bool { return t.Price < 0 }) {
		return errors.New("a price is negative")
	}
	slices.SortFunc(r.Tiers, func(a, b tier) int { return cmp.Compare(a.Start, b.Start) })
	return nil
}

func (r *rate) at(inputSize int64) float64 {
	price := r.Base
	for _, t := range r.Tiers {
		if inputSize > t.Start {
			price = t.Price
		}
	}
	return price
}
