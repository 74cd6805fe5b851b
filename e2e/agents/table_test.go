package agents

import (
	"os"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/features"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const page = "../../docs/agents.md"

func table(t *testing.T) []features.Row {
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	rows, err := features.Parse(string(text))
	require.NoError(t, err, page)
	require.NotEmpty(t, rows, page)
	return rows
}

func TestTableHasEveryAgent(t *testing.T) {
	t.Parallel()
	for _, row := range table(t) {
		assert.Len(t, row.Cells, len(driver.All()), row.Name)
		for _, agent := range driver.All() {
			cell, found := row.Cells[agent.Title]
			assert.True(t, found, "%s has no cell for %s", row.Name, agent.Title)
			assert.Equal(t, agent.Replayed && cell.Claimed(), cell.Replayed, "whether %s of %s is marked as a replay", row.Name, agent.Title)
		}
	}
}
