package prices_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/prices"
)

func TestCost(t *testing.T) {
	t.Parallel()
	table, err := prices.Load(nil)
	require.NoError(t, err)
	for _, c := range []struct {
		model  string
		tokens agent.Tokens
		usd    float64
	}{
		{"claude-sonnet-4-5-20250929", agent.Tokens{Input: 1000, Output: 1000}, 0.018},
		{"openrouter/anthropic/claude-sonnet-4.5", agent.Tokens{CacheWrite: 1000}, 0.003 * 1.25},
		{"us.anthropic.claude-sonnet-4-5-20250929-v1:0", agent.Tokens{CacheWrite1h: 1000}, 0.003 * 2},
		{"claude-sonnet-4-5[1m]", agent.Tokens{CacheRead: 200_000}, 0.06},
		{"claude-sonnet-4-5", agent.Tokens{CacheRead: 200_000, Input: 1000, Output: 1000}, 0.12 + 0.006 + 0.0225},
		{"claude-opus-5-5", agent.Tokens{CacheRead: 1_000_000}, 0.2},
		{"gpt-5", agent.Tokens{CacheWrite: 100_000}, 0.125},
	} {
		usd, known := table.Cost(c.model, c.tokens)
		assert.True(t, known, c.model)
		assert.InDelta(t, c.usd, usd, 1e-9, c.model)
	}
	for _, model := range []string{"claude-opus-5-99", "gpt-5-imaginary", "default", "<synthetic>", ""} {
		_, known := table.Cost(model, agent.Tokens{Input: 1})
		assert.False(t, known, model)
	}
}

func TestTheUsersFile(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	path := filepath.Join(home, ".config", "trace", "prices.json")
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	load := func(text string) (float64, error) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		table, err := prices.Load(tracecore.Env{"HOME=" + home})
		usd, _ := table.Cost("gpt-5", agent.Tokens{Input: 1_000_000})
		return usd, err
	}

	usd, err := load("\ufeff" + `{"version":1,"models":{"GPT-5":{"input_mtok":7,"output_mtok":9}}}`)
	require.NoError(t, err)
	assert.InDelta(t, 7, usd, 1e-9)

	for text, want := range map[string]string{
		`{"models":{"gpt-5":{"input_mtok":7}}}`:  "needs input_mtok and output_mtok",
		`{"models":{"gpt-5":{"input":7}}}`:       "unknown field",
		`{"models":{"gpt-5":{"input_mtok":-1}}}`: "negative",
		`{"version":2}`:                          "upgrade Trace",
	} {
		usd, err := load(text)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, path)
		assert.InDelta(t, 1.25, usd, 1e-9, "the embedded price stays")
	}
	_, err = prices.Load(tracecore.Env{"TRACE_PRICES=" + path + ".missing"})
	assert.ErrorIs(t, err, os.ErrNotExist)
}
