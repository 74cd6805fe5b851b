package prices

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzRate(f *testing.F) {
	for _, seed := range []string{`3`, `-1`, `null`, `1e999`, `{"base":3,"tiers":[{"start":200,"price":9},{"start":100,"price":6}]}`, `{"tiers":[{"price":-1}]}`} {
		f.Add([]byte(seed), int64(200))
		f.Add([]byte(seed), int64(201))
	}
	f.Fuzz(func(t *testing.T, data []byte, size int64) {
		var r rate
		if json.Unmarshal(data, &r) != nil {
			return
		}
		price := r.at(size)
		require.GreaterOrEqual(t, price, 0.0)

		// The highest tier that the size passes sets the price, in whatever order they are written.
		want, from := []float64{r.Base}, (*int64)(nil)
		for _, tier := range r.Tiers {
			switch {
			case tier.Start >= size:
			case from == nil || tier.Start > *from:
				want, from = []float64{tier.Price}, &tier.Start
			case tier.Start == *from:
				want = append(want, tier.Price)
			}
		}
		assert.Contains(t, want, price)
	})
}
