package past_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/past"
	"github.com/trace/trace/tracecore/prices"
)

// database is an agent that exports its two sessions, which share one request.
type database struct{ agent.Provider }

func (database) Sessions(context.Context, tracecore.Env) ([]agent.Session, error) {
	return []agent.Session{{ID: "b"}, {ID: "a"}}, nil
}

func (database) Locate(agent.Session, tracecore.Env) ([]agent.Source, error) { return nil, nil }

func (database) Export(_ context.Context, _ agent.Transcript, _ tracecore.Env, dir string) error {
	return os.WriteFile(filepath.Join(dir, "export"), nil, 0o600)
}

func (database) Calls(agent.Transcript, time.Time) ([]agent.Call, error) {
	return []agent.Call{{ID: "call"}, {ID: "never asked for"}}, nil
}

func (database) Read(_ context.Context, transcript agent.Transcript, emit func(agent.Entry) error) (agent.Summary, error) {
	responses := []agent.Response{
		{ID: "shared", Model: "claude-sonnet-4-5", Tokens: agent.Tokens{Input: 1000}, Fast: true},
		{Model: transcript.Sources[0].Name, Tokens: agent.Tokens{Output: 5}},
	}
	row := `{"timestamp":"2026-03-01T09:00:00Z","message":{"model":"m","content":[{"type":"tool_use","id":"call"}]}}`
	return agent.Summary{Responses: responses}, emit(agent.Entry{JSON: []byte(row)})
}

func TestSessionsInADatabase(t *testing.T) {
	t.Parallel()
	scratch := t.TempDir()
	env := tracecore.Env{"TMPDIR=" + scratch}
	sessions, err := past.Find(t.Context(), []agent.Provider{database{}}, env)
	require.NoError(t, err)
	assert.Empty(t, sessions[0].Fingerprint(env))
	requests, err := past.AllRequests(t.Context(), sessions, env, func() {})
	require.NoError(t, err)
	table, err := prices.Load(env)
	require.NoError(t, err)
	var total prices.Total
	for _, request := range requests {
		total.Add(table.Price(*request.Response))
	}
	assert.Equal(t, prices.Total{Requests: 3, Input: 1000, Output: 10, CostUSD: 0.003, Unpriced: 10, UnpricedModels: []string{"export"}, Fast: 1000}, total)
	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	assert.Empty(t, left)

	calls, err := past.Calls(t.Context(), database{}, agent.Transcript{Sources: []agent.Source{{}}})
	require.NoError(t, err)
	require.Len(t, calls, 1)
	assert.Equal(t, "m", calls[0].Asker)
	assert.Equal(t, 2026, calls[0].Asked.Year())
}
